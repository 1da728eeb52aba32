CFLAGS = -O2 -MMD -MP -DPLANTED=1

host: host.o libtarget.a
libtarget.a: library.o
	$(AR) rcs $@ $^

-include *.d
