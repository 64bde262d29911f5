@echo off
setlocal
set PYTHONIOENCODING=:replace
pushd "%~dp0"
if not exist starter\start.py goto in_zip

set PYTHON=py -3
%PYTHON% -c "import sys; assert sys.hexversion >= 0x30B0000" >nul 2>&1
if %errorlevel% equ 0 goto python
set PYTHON=python
%PYTHON% -c "import sys; assert sys.hexversion >= 0x30B0000" >nul 2>&1
if %errorlevel% equ 0 goto python
uv --version >nul 2>&1
if %errorlevel% equ 0 goto uv
echo @NO_PYTHON@
goto wait

:python
%PYTHON% starter\start.py %*
goto wait

:uv
uv run --no-project --python ">=3.11" --with-requirements starter\requirements.txt python starter\start.py --installed %*
if %errorlevel% neq 0 echo @FAILED@
goto wait

:in_zip
echo @IN_ZIP@

:wait
pause
