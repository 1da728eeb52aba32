lib_LTLIBRARIES = libtarget.la
libtarget_la_SOURCES = library.c
libtarget_la_CPPFLAGS = -DPLANTED=1
libtarget_la_LDFLAGS = -export-symbols-regex '^(target|setUp)$$'
bin_PROGRAMS = host
host_LDADD = libtarget.la
