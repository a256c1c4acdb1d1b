cmake_minimum_required(VERSION 3.22)
project(stackpipe_examples CXX)
find_package(stackpipe REQUIRED)

foreach(program ask in_process feed_and_receive)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE stackpipe::stackpipe)
endforeach()

stackpipe_add_plugin(scale scale.cpp)
