# Gives stackpipe::stackpipe (the library), stackpipe::plugin (the headers that a plugin needs),
# stackpipe::program and stackpipe_add_plugin(). None of them needs another package.
include(${CMAKE_CURRENT_LIST_DIR}/stackpipe-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/stackpipe-add-plugin.cmake)
