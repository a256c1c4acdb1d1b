[New LWP 13729]
[New LWP 13730]
[Thread debugging using libthread_db enabled]
Using host libthread_db library "/lib/x86_64-linux-gnu/libthread_db.so.1".
0x00007fd08deed545 in __GI___clock_nanosleep (clock_id=clock_id@entry=0, flags=flags@entry=0, req=req@entry=0x7ffff88e1b40, rem=rem@entry=0x7ffff88e1b40) at ../sysdeps/unix/sysv/linux/clock_nanosleep.c:48

Thread 3 (Thread 0x7fd08d61c6c0 (LWP 13730) "mill"):
#0  0x00007fd08def1df2 in __libc_pause () at ../sysdeps/unix/sysv/linux/pause.c:29
#1  0x000055a0847043a1 in operator() (__closure=0x55a0ac394038) at mill.cpp:14
#2  0x000055a0847047bc in std::__invoke_impl<void, main()::<lambda()> >(std::__invoke_other, struct {...} &&) (__f=...) at /usr/include/c++/12/bits/invoke.h:61
#3  0x000055a08470477f in std::__invoke<main()::<lambda()> >(struct {...} &&) (__fn=...) at /usr/include/c++/12/bits/invoke.h:96
#4  0x000055a08470472c in std::thread::_Invoker<std::tuple<main()::<lambda()> > >::_M_invoke<0>(std::_Index_tuple<0>) (this=0x55a0ac394038) at /usr/include/c++/12/bits/std_thread.h:252
#5  0x000055a084704700 in std::thread::_Invoker<std::tuple<main()::<lambda()> > >::operator()(void) (this=0x55a0ac394038) at /usr/include/c++/12/bits/std_thread.h:259
#6  0x000055a0847046e4 in std::thread::_State_impl<std::thread::_Invoker<std::tuple<main()::<lambda()> > > >::_M_run(void) (this=0x55a0ac394030) at /usr/include/c++/12/bits/std_thread.h:210
#7  0x00007fd08e0d44a3 in ?? () from /lib/x86_64-linux-gnu/libstdc++.so.6
#8  0x00007fd08dea71f5 in start_thread (arg=<optimized out>) at ./nptl/pthread_create.c:442
#9  0x00007fd08df278ec in clone3 () at ../sysdeps/unix/sysv/linux/x86_64/clone3.S:81

Thread 2 (Thread 0x7fd08de1d6c0 (LWP 13729) "grinder 1"):
#0  futex_wait (private=0, expected=2, futex_word=0x55a084709140 <mill::door>) at ../sysdeps/nptl/futex-internal.h:146
#1  __GI___lll_lock_wait (futex=futex@entry=0x55a084709140 <mill::door>, private=0) at ./nptl/lowlevellock.c:49
#2  0x00007fd08deaa482 in lll_mutex_lock_optimized (mutex=0x55a084709140 <mill::door>) at ./nptl/pthread_mutex_lock.c:48
#3  ___pthread_mutex_lock (mutex=0x55a084709140 <mill::door>) at ./nptl/pthread_mutex_lock.c:93
#4  0x000055a084704875 in __gthread_mutex_lock (__mutex=0x55a084709140 <mill::door>) at /usr/include/x86_64-linux-gnu/c++/12/bits/gthr-default.h:749
#5  0x000055a0847048c6 in std::mutex::lock (this=0x55a084709140 <mill::door>) at /usr/include/c++/12/bits/std_mutex.h:100
#6  0x000055a084704a0e in std::lock_guard<std::mutex>::lock_guard (this=0x7fd08de1cdb8, __m=...) at /usr/include/c++/12/bits/std_mutex.h:229
#7  0x000055a084704381 in mill::grind (stones=std::vector of length 2, capacity 2 = {...}) at mill.cpp:11
#8  0x000055a084705eb5 in std::__invoke_impl<void, void (*)(std::vector<int, std::allocator<int> >), std::vector<int, std::allocator<int> > > (__f=@0x55a0ac393ef0: 0x55a084704345 <mill::grind(std::vector<int, std::allocator<int> >)>) at /usr/include/c++/12/bits/invoke.h:61
#9  0x000055a084705e25 in std::__invoke<void (*)(std::vector<int, std::allocator<int> >), std::vector<int, std::allocator<int> > > (__fn=@0x55a0ac393ef0: 0x55a084704345 <mill::grind(std::vector<int, std::allocator<int> >)>) at /usr/include/c++/12/bits/invoke.h:96
#10 0x000055a084705d95 in std::thread::_Invoker<std::tuple<void (*)(std::vector<int, std::allocator<int> >), std::vector<int, std::allocator<int> > > >::_M_invoke<0ul, 1ul> (this=0x55a0ac393ed8) at /usr/include/c++/12/bits/std_thread.h:252
#11 0x000055a084705d4e in std::thread::_Invoker<std::tuple<void (*)(std::vector<int, std::allocator<int> >), std::vector<int, std::allocator<int> > > >::operator() (this=0x55a0ac393ed8) at /usr/include/c++/12/bits/std_thread.h:259
#12 0x000055a084705d32 in std::thread::_State_impl<std::thread::_Invoker<std::tuple<void (*)(std::vector<int, std::allocator<int> >), std::vector<int, std::allocator<int> > > > >::_M_run (this=0x55a0ac393ed0) at /usr/include/c++/12/bits/std_thread.h:210
#13 0x00007fd08e0d44a3 in ?? () from /lib/x86_64-linux-gnu/libstdc++.so.6
#14 0x00007fd08dea71f5 in start_thread (arg=<optimized out>) at ./nptl/pthread_create.c:442
#15 0x00007fd08df278ec in clone3 () at ../sysdeps/unix/sysv/linux/x86_64/clone3.S:81

Thread 1 (Thread 0x7fd08e2fe440 (LWP 13727) "mill"):
#0  0x00007fd08deed545 in __GI___clock_nanosleep (clock_id=clock_id@entry=0, flags=flags@entry=0, req=req@entry=0x7ffff88e1b40, rem=rem@entry=0x7ffff88e1b40) at ../sysdeps/unix/sysv/linux/clock_nanosleep.c:48
#1  0x00007fd08def1e53 in __GI___nanosleep (req=req@entry=0x7ffff88e1b40, rem=rem@entry=0x7ffff88e1b40) at ../sysdeps/unix/sysv/linux/nanosleep.c:25
#2  0x00007fd08def1d8a in __sleep (seconds=0) at ../sysdeps/posix/sleep.c:55
#3  0x000055a084704e17 in mill::Sack<std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> > >::fill (this=0x7ffff88e1c4f, grain="a (b) at c:1", count=4) at mill.cpp:9
#4  0x000055a084704a7c in mill::Sack<std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> > >::operator() (this=0x7ffff88e1c4f, n=4) at mill.cpp:9
#5  0x000055a084704462 in (anonymous namespace)::load () at mill.cpp:13
#6  main () at mill.cpp:14
[Inferior 1 (process 13727) detached]
