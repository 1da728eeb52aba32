AC_INIT([target], [1])
AM_INIT_AUTOMAKE([foreign])
LT_INIT
AC_CHECK_FUNC([malloc], [], [AC_MSG_ERROR([malloc was not found])])
AC_CHECK_FUNC([noSuchFunction], [AC_MSG_ERROR([noSuchFunction was found])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
