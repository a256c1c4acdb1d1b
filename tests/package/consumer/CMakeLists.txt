cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C CXX)

if(FETCH_FROM)
  include(FetchContent)
  FetchContent_Declare(stackpipe GIT_REPOSITORY ${FETCH_FROM} GIT_TAG ${FETCH_TAG})
  FetchContent_MakeAvailable(stackpipe)
else()
  find_package(stackpipe 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE stackpipe::stackpipe)

stackpipe_add_plugin(paths plugin.c)
target_compile_options(paths PRIVATE -std=c99 -Wall -Wextra -Wpedantic -Werror)
