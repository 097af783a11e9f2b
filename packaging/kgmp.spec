# SPDX-License-Identifier: MIT

%global about %{expand:kgmp runs ordinary blocking C, compiled to verified BPF, as very many small
tasks on work-stealing kernel threads.}
%global module_source /usr/src/kgmp-%{version}
%global directories PREFIX=%{_prefix} LIBDIR=%{_libdir}
# LLVM is not yet installed when a build system first reads this file.
%{!?llvm_major:%global llvm_major %((llvm-config --version 2>/dev/null || echo 19) | cut -d. -f1)}

# The task library is LLVM bitcode, which these steps would spoil or take for a mistake.
%global __brp_strip_static_archive %{nil}
%global __brp_strip_lto %{nil}
%global __brp_llvm_compile_lto_elf %{nil}
# The build joins objects with "ld -r" and hides their symbols, which takes machine code.
%global _lto_cflags %{nil}

Name:           kgmp
Version:        0.1.0
Release:        1%{?dist}
Summary:        Scheduler for C tasks in the kernel
License:        MIT
Source0:        kgmp-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64

BuildRequires:  clang >= 19
BuildRequires:  llvm >= 19
BuildRequires:  llvm-devel >= 19
BuildRequires:  elfutils-libelf-devel
BuildRequires:  gcc
BuildRequires:  jansson-devel
BuildRequires:  libbpf-devel
BuildRequires:  libtraceevent-devel
BuildRequires:  libtracefs-devel
BuildRequires:  lowdown
BuildRequires:  make
BuildRequires:  ncurses-devel
BuildRequires:  openssl-devel
BuildRequires:  pkgconf-pkg-config
BuildRequires:  util-linux-core
BuildRequires:  zlib-devel

Recommends:     kgmp-dkms
Recommends:     openssl-libs
Recommends:     ca-certificates
Suggests:       kgmp-compiler

%description
%{about}

This package has the kgmp command, which runs task programs and looks inside
them, and a systemd unit that runs one as a service. It needs no compiler.

%package compiler
Summary:        Compiler for kgmp's tasks
License:        MIT AND Apache-2.0 WITH LLVM-exception
Requires:       kgmp%{?_isa} = %{version}-%{release}
# kgmp-cc runs the clang of the LLVM that it is linked with.
Requires:       clang(major) = %{llvm_major}
Provides:       bundled(compiler-rt)
Provides:       bundled(musl)

%description compiler
%{about}

This package has the compiler behind "kgmp build", and the C library for tasks.

%package dkms
Summary:        Kernel module of kgmp
License:        GPL-2.0-only AND (GPL-2.0-only WITH Linux-syscall-note OR MIT)
BuildArch:      noarch
Requires:       dkms
Requires(posttrans): dkms
Requires(preun): dkms

%description dkms
%{about}

This package has the module's source, for DKMS and Linux 6.12 or later.

%package -n libkgmp
Summary:        Library that loads kgmp's tasks
Recommends:     openssl-libs
Recommends:     ca-certificates

%description -n libkgmp
%{about}

This package has the library that loads tasks and gives them jobs.

%package -n libkgmp-devel
Summary:        Development files for libkgmp
Requires:       libkgmp%{?_isa} = %{version}-%{release}
Requires:       libbpf-devel%{?_isa}
Provides:       libkgmp-static = %{version}-%{release}

%description -n libkgmp-devel
%{about}

This package has the headers, the static library and the APIs' man pages.

%prep
%setup -q

%build
%set_build_flags
%make_build installable

%install
%set_build_flags
make install-user install-dkms DESTDIR=%{buildroot} %{directories}
# rpm looks for what a library provides, and for its debug information, only if it is executable.
chmod +x %{buildroot}%{_libdir}/libkgmp.so.%{version}

# A kernel that is too old or has no headers must not fail the installation. DKMS says what
# went wrong, and tries again for the next kernel.
%posttrans dkms
dkms install kgmp/%{version} || :

# This also runs in an upgrade, after which the scriptlet above builds the new source.
%preun dkms
dkms remove kgmp/%{version} --all || :

%files
%license LICENSE LICENSES
%doc README.md docs
%{_bindir}/kgmp
%{_prefix}/lib/systemd/system/kgmp@.service
%{_datadir}/bash-completion/
%{_mandir}/man1/kgmp.1*
%{_mandir}/man7/*

%files compiler
%{_bindir}/kgmp-cc
%{_prefix}/lib/kgmp/
%{_mandir}/man1/kgmp-cc.1*

%files dkms
%license LICENSE LICENSES
%{module_source}/

%files -n libkgmp
%license LICENSE LICENSES
%{_libdir}/libkgmp.so.*

%files -n libkgmp-devel
%{_includedir}/kgmp/
%{_includedir}/kgmp-kernel/
%{_libdir}/libkgmp.a
%{_libdir}/libkgmp.so
%{_libdir}/pkgconfig/kgmp.pc
%{_mandir}/man3/*
%{_mandir}/man4/*
