"""The seccomp filter: the system calls that a child may make. Compiled once, loaded by each child."""

import contextlib
import ctypes
import errno
import fcntl
import os
import struct
import termios

import pyseccomp as seccomp
from pyseccomp import EQ, MASKED_EQ, NE, Arg

from grader.sandbox.linux import libc

# These act on the child alone, or on paths and descriptors, which Landlock and file modes govern.
_ALLOWED = """
    read readv pread64 preadv write writev pwrite64 lseek _llseek close close_range dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx stat64 lstat64 fstat64 fstatat64 statfs fstatfs
    access faccessat faccessat2 getdents64 getcwd chdir fchdir readlink readlinkat
    mkdir mkdirat rmdir unlink unlinkat umask
    rename renameat renameat2 symlink symlinkat ftruncate ftruncate64 fsync fdatasync
    brk mmap mmap2 munmap mremap mprotect madvise msync mbind membarrier
    futex futex_time64 set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack
    restart_syscall pause alarm setitimer getitimer nanosleep clock_nanosleep clock_nanosleep_time64
    clock_gettime clock_gettime64 clock_getres gettimeofday time times getrusage getrlimit ugetrlimit
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom shutdown getsockname getpeername getsockopt
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups
    uname sysinfo getrandom wait4 exit exit_group
"""
# Every other call fails as unknown, so that libc falls back on an older one (clone3 on clone, whose flags
# a filter can read). These fail as forbidden, since that is the clearer message for a student.
_FORBIDDEN = "socket connect bind fork vfork execve chmod fchmod fchmodat truncate utimensat ptrace"

_CLONE_THREAD = 0x10000
_CLONE_NAMESPACES = 0x7E020000
_AF_UNIX = _SOCK_STREAM = 1
_SOCK_TYPE = 0xF
# No F_SETOWN, which can signal another process, and no locks or leases, which could block one.
_FCNTLS = (fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL)
# SQLite needs its locks to succeed. No other process shares the scratch folder, so they need not be taken.
_PRETENDED = (fcntl.F_SETLK, fcntl.F_SETLKW)
_IOCTLS = (termios.TCGETS, termios.TIOCGWINSZ, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX)
# Stands for the child's process id in the compiled program. Real ones end at 2**22.
_OWN_PID = 0x7A5C3E1F


class _BpfProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class SeccompFilter:
    def __init__(self) -> None:
        reading, writing = os.pipe()
        with os.fdopen(reading, "rb") as compiled:
            with os.fdopen(writing, "wb") as out:
                _rules().export_bpf(out)
            self._code = compiled.read()

    def enter(self) -> None:
        code = self._code.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
        program = _BpfProgram(len(code) // 8, code)
        libc.prctl(libc.PR_SET_SECCOMP, 2, ctypes.addressof(program))


def _rules() -> "seccomp.SyscallFilter":
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    rules.set_attr(seccomp.Attr.ACT_BADARCH, seccomp.ERRNO(errno.ENOSYS))
    # The kernel runs a new filter once for every call that there is, so a tree loads 1 ms sooner than a list.
    with contextlib.suppress(OSError):  # before libseccomp 2.5
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)

    def add(action: int, names: str, *conditions: Arg) -> None:
        for name in names.split():
            # Negative for a call that this processor lacks, or that this libseccomp has not heard of.
            if (number := seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)) >= 0:
                rules.add_rule(action, number, *conditions)

    allow, forbid = seccomp.ALLOW, seccomp.ERRNO(errno.EPERM)
    add(allow, _ALLOWED)
    add(forbid, _FORBIDDEN)
    add(allow, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD | _CLONE_NAMESPACES, _CLONE_THREAD))
    add(forbid, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, 0))
    add(allow, "kill tgkill tkill", Arg(0, EQ, _OWN_PID))
    add(forbid, "kill tgkill tkill", Arg(0, NE, _OWN_PID))
    add(allow, "prlimit64", Arg(0, EQ, 0))
    # asyncio wakes itself through a pair. A datagram pair could also send to any socket with a path.
    add(allow, "socketpair", Arg(0, EQ, _AF_UNIX), Arg(1, MASKED_EQ, _SOCK_TYPE, _SOCK_STREAM))
    for command in (*_FCNTLS, fcntl.F_GETLK):
        add(allow, "fcntl fcntl64", Arg(1, EQ, command))
    for command in _PRETENDED:
        add(seccomp.ERRNO(0), "fcntl fcntl64", Arg(1, EQ, command))
    # shutil.copy2 carries on only if it is told that the file system has no extended attributes.
    add(seccomp.ERRNO(errno.ENOTSUP), "listxattr llistxattr flistxattr")
    for command in _IOCTLS:
        add(allow, "ioctl", Arg(1, EQ, command))
    # Before Linux 6.2, Landlock lets O_RDONLY | O_TRUNC empty a file that may only be read.
    for name, flags in (("open", 1), ("openat", 2)):
        add(allow, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        add(allow, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_WRONLY))
        add(allow, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_RDWR))
    return rules
