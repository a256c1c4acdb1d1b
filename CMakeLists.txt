cmake_minimum_required(VERSION 3.22)
project(stackpipe VERSION 0.3.0 LANGUAGES CXX
  DESCRIPTION "Converts profiler output to flame graphs, timelines and other formats")

option(STACKPIPE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(STACKPIPE_INSTALL "Add the rules for cmake --install and cpack" ${PROJECT_IS_TOP_LEVEL})
option(STACKPIPE_WERROR "Treat warnings as errors" OFF)
set(STACKPIPE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as thread or address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Each library is compiled as one file, in half the time. Turn that off to rebuild quickly after small edits.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# The shared library is made of the same objects as the program, and shows only what it exports.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 and 13 raise these, wrongly, inside std::string and Boost's small_vector.
  add_compile_options(-Wno-restrict -Wno-stringop-overread)
  if(CMAKE_UNITY_BUILD)
    # It would take each source file for a header.
    add_compile_options(-Wno-subobject-linkage)
    # Collecting its garbage less often saves the compiler about a tenth of its time, for a quarter more memory.
    add_compile_options(--param=ggc-min-heapsize=600000)
  endif()
endif()
if(STACKPIPE_WERROR)
  add_compile_options(-Werror)
endif()
if(STACKPIPE_SANITIZE)
  add_compile_options(-fsanitize=${STACKPIPE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${STACKPIPE_SANITIZE})
  # An instrumented program has over a million addresses to relocate, which is a quarter of a short run.
  string(APPEND CMAKE_EXE_LINKER_FLAGS " -no-pie")
endif()

# Parsing these again for each file would be half of the build's time.
function(stackpipe_precompile target)
  if(CMAKE_UNITY_BUILD)
    return()
  endif()
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <deque> <filesystem> <functional> <map> <memory> <optional> <set> <span> <string> <variant> <vector>
    <boost/container/small_vector.hpp> <fmt/core.h> <tsl/robin_map.h> ${ARGN})
endfunction()

# stackpipe_compile_together(TARGET NAME GLOB...) moves some sources of a library to a unit of their own. Each unit
# parses and instantiates the same templates again, so there are only enough to keep two cores busy, and to keep
# the code that runs for each sample small enough for GCC to inline what it should.
function(stackpipe_compile_together target name)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  file(GLOB_RECURSE sources ${ARGN})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
endfunction()

# For code that runs once and not for each sample. It compiles in two thirds of the time.
function(stackpipe_optimise_less target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# Lets a source file say #include "folder/file.js.inc" for the text of folder/file.js as a string.
function(stackpipe_embed target)
  foreach(file ${ARGN})
    get_filename_component(path ${file} ABSOLUTE)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${path})
    file(READ ${path} text)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${name}.inc CONTENT "R\"embedded(@text@)embedded\"" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/embedded)
endfunction()

include(cmake/add_plugin.cmake)

add_subdirectory(core)
add_subdirectory(symbolizer)
add_subdirectory(readers)
add_subdirectory(filters)
add_subdirectory(writers)
add_subdirectory(plugins)
add_subdirectory(pipeline)
add_subdirectory(library)
add_subdirectory(cli)
if(NOT STACKPIPE_SANITIZE AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(python)
endif()
include(cmake/install.cmake)

if(STACKPIPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
