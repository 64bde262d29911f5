"""A job object bounds memory and forbids processes. A low-integrity token forbids writing.

Neither stops reading or the network: there the audit hook stands alone.
"""

import ctypes
import struct
import sys
from ctypes import byref, c_void_p

from labcore.teacher.grading.running.confinement import MAX_MEMORY

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_security = ctypes.WinDLL("advapi32", use_last_error=True)
_kernel.CreateJobObjectW.restype = c_void_p
_THIS_PROCESS = c_void_p(-1)
_BASIC_UI_RESTRICTIONS, _EXTENDED_LIMIT_INFORMATION = 4, 9


def confine(readable: list[str], scratch: str) -> None:
    """Limit this process's memory, and forbid new processes and writing outside `scratch`.

    Raise OSError if the limits are refused, so that no notebook runs without them.
    """
    try:
        _join_job_object(restrict_ui=True)
    except OSError:  # a process that is in a job already cannot join one with such limits
        _join_job_object(restrict_ui=False)
    # Only NTFS can label a folder. Without the label, a low token could not write even there, so
    # the token stays as it is, and the trial tells the teacher that only the hook stops writing.
    if _open_to_low_integrity(scratch):
        _lower_token_integrity()


def _checked(result: int) -> int:
    """Return the result of a Windows call, or raise OSError if it is 0, which means failure."""
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def _join_job_object(restrict_ui: bool) -> None:
    job = c_void_p(_checked(_kernel.CreateJobObjectW(None, None)))

    def limit(kind: int, settings: bytes) -> None:
        _checked(_kernel.SetInformationJobObject(job, kind, settings, len(settings)))

    try:
        flags = 0x8 | 0x100 | 0x400  # a number of processes; memory; no dialog after a crash
        one_process = (0, 0, flags, 0, 0, 1, 0, 0, 0)
        memory = (MAX_MEMORY, 0, 0, 0)
        no_counters = (0,) * 6
        limits = struct.pack("2qI2NIN2I6Q4N", *one_process, *no_counters, *memory)
        limit(_EXTENDED_LIMIT_INFORMATION, limits)
        if restrict_ui:
            limit(_BASIC_UI_RESTRICTIONS, struct.pack("I", 0xFF))  # this forbids the clipboard too
        _checked(_kernel.AssignProcessToJobObject(job, _THIS_PROCESS))
    finally:
        _checked(_kernel.CloseHandle(job))  # with no handle left, nobody can lift the limits


def _open_to_low_integrity(folder: str) -> bool:
    """Label the folder as writable by a low-integrity process. Return whether it worked."""
    descriptor, label, flag = c_void_p(), c_void_p(), ctypes.c_int()
    parse = _security.ConvertStringSecurityDescriptorToSecurityDescriptorW
    _checked(parse("S:(ML;OICI;NW;;;LW)", 1, byref(descriptor), None))
    find_label = _security.GetSecurityDescriptorSacl
    _checked(find_label(descriptor, byref(flag), byref(label), byref(flag)))
    error = _security.SetNamedSecurityInfoW(folder, 1, 0x10, None, None, None, label)
    return not error  # this call alone gives 0 for success


def _lower_token_integrity() -> None:
    token, low = c_void_p(), c_void_p()
    _checked(_security.OpenProcessToken(_THIS_PROCESS, 0x80, byref(token)))  # TOKEN_ADJUST_DEFAULT
    _checked(_security.ConvertStringSidToSidW("S-1-16-4096", byref(low)))
    label = struct.pack("PI0P", low.value, 0x20)  # TOKEN_MANDATORY_LABEL
    size = len(label) + _checked(_security.GetLengthSid(low))
    _checked(_security.SetTokenInformation(token, 25, label, size))
    _checked(_kernel.CloseHandle(token))
