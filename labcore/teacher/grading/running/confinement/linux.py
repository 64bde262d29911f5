"""Landlock says which files a process may touch, and seccomp which system calls it may make.

Where one of them is missing, the other still holds, and the trial before grading says so.
"""

import contextlib
import ctypes
import errno
import os
import signal
import struct
from pathlib import Path

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every processor
_WRITE_FILE = 1 << 1
_READ_FILE = 1 << 2
_READ_FOLDER = 1 << 3
_TRUNCATE = 1 << 14
_SYSTEM = ("/usr/lib", "/usr/lib64", "/lib", "/lib64", "/etc/ld.so.cache", "/usr/share/zoneinfo")

# Computing, memory, and files. No sockets, processes, signals to others, or changes of owner.
_CALLS = """
    read write readv writev pread64 pwrite64 open openat close lseek stat fstat lstat newfstatat
    statx access faccessat faccessat2 readlink readlinkat getdents64 getcwd chdir mkdir mkdirat
    rmdir unlink unlinkat rename renameat renameat2 ftruncate fsync fdatasync dup dup2 dup3
    mmap munmap mremap mprotect madvise brk mbind futex set_robust_list rseq sched_yield
    sched_getaffinity rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    poll ppoll select pselect6 getpid gettid getuid geteuid getgid getegid getrandom getrlimit
    uname sysinfo exit exit_group
"""
_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000
_AT_MOST, _EQUAL, _MASKED_EQUAL = 3, 4, 7
_CLONE_THREAD = 0x10000
_CALLS_IF = (  # the call, which of its arguments, a comparison, and that comparison's two values
    ("clone", 0, _MASKED_EQUAL, _CLONE_THREAD, _CLONE_THREAD),  # a thread, not a process
    ("prlimit64", 2, _EQUAL, 0, 0),  # to read a limit, not to set one
    ("fcntl", 1, _AT_MOST, 7, 0),  # flags and locks, not signals
    ("fcntl", 1, _EQUAL, 1030, 0),  # to copy a descriptor
)


def confine(readable: list[str], scratch: str) -> None:
    """Limit the files that this process may use, and the system calls that it may make."""
    libc = ctypes.CDLL(None)
    libc.prctl(1, signal.SIGKILL, 0, 0, 0)  # end when the grader ends
    libc.prctl(38, 1, 0, 0, 0)  # gain no privileges: both mechanisms ask for that
    _limit_files(libc, readable, scratch)
    libc.capset(struct.pack("Ii", 0x20080522, 0), bytes(24))  # root gives up its powers
    with contextlib.suppress(OSError):
        _limit_calls(ctypes.CDLL("libseccomp.so.2"))


def _limit_files(libc: ctypes.CDLL, readable: list[str], scratch: str) -> None:
    version = libc.syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), 1)
    if version < 1:
        return
    everything = (1 << min(12 + version, 15)) - 1  # versions 2 and 3 each added a right
    ruleset = libc.syscall(_CREATE_RULESET, struct.pack("Q", everything), ctypes.c_size_t(8), 0)
    rights = dict.fromkeys([*readable, *_SYSTEM], _READ_FILE | _READ_FOLDER)
    for path, allowed in (rights | {scratch: everything, os.devnull: everything}).items():
        if Path(path).exists():
            if not Path(path).is_dir():
                allowed &= _READ_FILE | _WRITE_FILE | _TRUNCATE
            handle = os.open(path, os.O_PATH)
            libc.syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, handle), 0)
            os.close(handle)
    libc.syscall(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _limit_calls(seccomp: ctypes.CDLL) -> None:
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(_FAIL_WITH | errno.EACCES))

    def add(action: int, name: str, condition: bytes = b"") -> None:
        number = seccomp.seccomp_syscall_resolve_name(name.encode())
        seccomp.seccomp_rule_add_array(rules, action, number, int(bool(condition)), condition)

    for name in _CALLS.split():
        add(_ALLOW, name)
    for name, *condition in _CALLS_IF:
        add(_ALLOW, name, struct.pack("IIQQ", *condition))
    add(_FAIL_WITH | errno.ENOSYS, "clone3")  # its flags are hidden, so make libc use clone
    seccomp.seccomp_load(rules)
