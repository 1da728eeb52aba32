project('target', 'c', 'cpp', default_options: ['werror=true'])
library = shared_library('target', 'library.c', c_args: '-DPLANTED=1')
executable('host', 'host.c', link_with: library)
