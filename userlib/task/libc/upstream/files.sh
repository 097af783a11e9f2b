# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034
#
# The third-party sources of the task library: those that make no system call.

files=(
	musl/src/{ctype,math,multibyte,prng,search,stdlib}/*.c
	musl/src/string/!(bcmp|memchr|memcmp|memcpy|memmove|memset).c
	musl/src/regex/!(glob).c
	musl/src/env/{__environ,clearenv,getenv,putenv,setenv,unsetenv}.c
	musl/src/errno/strerror.c
	musl/src/exit/atexit.c
	musl/src/legacy/err.c
	musl/src/fenv/{__flt_rounds,fenv,fesetround}.c
	musl/src/internal/{floatscan,intscan,libc,shgetc}.c
	musl/src/locale/{langinfo,localeconv,strcoll,strxfrm}.c
	musl/src/malloc/{memalign,posix_memalign,reallocarray}.c
	musl/src/misc/{basename,dirname,ffs,ffsl,ffsll,getopt,getopt_long,getsubopt,realpath}.c
	musl/src/dirent/{alphasort,scandir,versionsort}.c
	musl/src/temp/{__randname,mkdtemp,mkostemp,mkostemps,mkstemp,mkstemps}.c
	musl/src/network/{htonl,htons,ntohl,ntohs,in6addr_any,in6addr_loopback}.c
	musl/src/network/{gai_strerror,inet_addr,inet_aton,inet_ntoa,inet_ntop,inet_pton}.c

	musl/src/stdio/{__fmodeflags,__overflow,__toread,__towrite,__uflow,ofl_add}.c
	musl/src/stdio/{,v}{as,f,,s,sn}printf.c
	musl/src/stdio/{,v}{f,,s}scanf.c
	musl/src/stdio/{clearerr,dprintf,fclose,feof,ferror,fflush,fileno,perror}.c
	musl/src/stdio/{fgetpos,fseek,fsetpos,ftell,rewind,setbuf,setbuffer,setlinebuf,setvbuf}.c
	musl/src/stdio/{fgets,fputs,fread,fwrite,getdelim,getline,puts,ungetc}.c
	musl/src/stdio/{getc,getchar,putc,putchar}_unlocked.c
	musl/src/stdio/{fmemopen,open_memstream}.c

	musl/src/time/{__month_to_secs,__secs_to_tm,__tm_to_secs,__year_to_secs}.c
	# Only newer versions have the second.
	musl/src/time/@(__tz|__utc).c
	musl/src/time/{asctime,ctime,gmtime,localtime}{,_r}.c
	musl/src/time/{difftime,gettimeofday,mktime,strftime,strptime,time,timegm,timespec_get}.c
	musl/src/unistd/{sleep,usleep}.c

	compiler-rt/lib/builtins/{add,sub,mul,div}{s,d}f3.c
	compiler-rt/lib/builtins/{compare,neg,powi}{s,d}f2.c
	compiler-rt/lib/builtins/{mul,div}{s,d}c3.c
	compiler-rt/lib/builtins/{extendsfdf2,truncdfsf2}.c
	compiler-rt/lib/builtins/fix{,uns}{s,d}f{s,d,t}i.c
	compiler-rt/lib/builtins/float{,un}{s,d,t}i{s,d}f.c
	compiler-rt/lib/builtins/{ashl,ashr,lshr,mul,div,mod,udiv,umod}ti3.c
	compiler-rt/lib/builtins/{clzti2,ctzti2,mulodi4,muloti4,udivmodti4}.c
)
