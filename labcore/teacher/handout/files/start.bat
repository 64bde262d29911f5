@echo off
setlocal
set PYTHONIOENCODING=:replace
pushd "%~dp0"
if not exist starter\start.py goto in_zip

rem Only a real Python, 3.11 or later, exits with 42: the Store's stand-in for it does not.
set PYTHON=py -3
%PYTHON% -c "import sys; sys.exit(42 * (sys.version_info[1] in range(11, 99)))" >nul 2>&1
if %errorlevel% equ 42 goto python
set PYTHON=python
%PYTHON% -c "import sys; sys.exit(42 * (sys.version_info[1] in range(11, 99)))" >nul 2>&1
if %errorlevel% equ 42 goto python
for %%u in (uv.exe) do if not "%%~$PATH:u"=="" goto uv
echo @NO_PYTHON@
goto wait

:python
%PYTHON% starter\start.py %*
goto wait

:uv
uv run --no-project --python ">=3.11" --with-requirements starter\requirements.txt python starter\start.py --installed %*
if %errorlevel% neq 0 echo @NO_PACKAGES@
goto wait

:in_zip
echo @IN_ZIP@

:wait
pause
