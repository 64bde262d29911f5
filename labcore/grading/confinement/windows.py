"""A job object bounds memory and forbids processes. A low-integrity token forbids writing.

Neither stops reading or the network: there the audit hook stands alone.
"""

import ctypes
import struct
import sys
from ctypes import byref, c_void_p

from labcore.grading.confinement import MOST_MEMORY

assert sys.platform == "win32"

_kernel, _security = ctypes.WinDLL("kernel32"), ctypes.WinDLL("advapi32")
_THIS_PROCESS = c_void_p(-1)


def confine(readable: list[str], scratch: str) -> None:
    _join_a_job()
    _open_to_low_integrity(scratch)
    _lower_the_token()


def _join_a_job() -> None:
    _kernel.CreateJobObjectW.restype = c_void_p
    job = c_void_p(_kernel.CreateJobObjectW(None, None))
    flags = 0x8 | 0x100 | 0x400  # a number of processes; memory; no dialog after a crash
    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with one process allowed
    limits = struct.pack("2qI2NIN2I6Q4N", 0, 0, flags, 0, 0, 1, *[0] * 9, MOST_MEMORY, 0, 0, 0)
    _kernel.SetInformationJobObject(job, 9, limits, len(limits))
    _kernel.SetInformationJobObject(job, 4, struct.pack("I", 0xFF), 4)  # no clipboard or windows
    _kernel.AssignProcessToJobObject(job, _THIS_PROCESS)
    _kernel.CloseHandle(job)  # with no handle left, nobody can lift the limits


def _open_to_low_integrity(folder: str) -> None:
    descriptor, label, flag = c_void_p(), c_void_p(), ctypes.c_int()
    parse = _security.ConvertStringSecurityDescriptorToSecurityDescriptorW
    parse("S:(ML;OICI;NW;;;LW)", 1, byref(descriptor), None)
    _security.GetSecurityDescriptorSacl(descriptor, byref(flag), byref(label), byref(flag))
    _security.SetNamedSecurityInfoW(folder, 1, 0x10, None, None, None, label)


def _lower_the_token() -> None:
    token, low = c_void_p(), c_void_p()
    _security.OpenProcessToken(_THIS_PROCESS, 0x80, byref(token))  # TOKEN_ADJUST_DEFAULT
    _security.ConvertStringSidToSidW("S-1-16-4096", byref(low))
    label = struct.pack("PI0P", low.value, 0x20)  # TOKEN_MANDATORY_LABEL
    _security.SetTokenInformation(token, 25, label, len(label) + _security.GetLengthSid(low))
    _kernel.CloseHandle(token)
