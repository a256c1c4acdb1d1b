cmake_minimum_required(VERSION 3.22)
project(new_plugin LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# PATHS is where the stackpipe was that wrote this file. It is tried last.
find_package(stackpipe REQUIRED PATHS "@HOME@" "@HOME@/..")

stackpipe_add_plugin(new_plugin_module new_plugin.cpp)
set_target_properties(new_plugin_module PROPERTIES OUTPUT_NAME new_plugin)
install(TARGETS new_plugin_module LIBRARY DESTINATION lib/stackpipe/plugins)

enable_testing()
set(plugin $<TARGET_FILE:new_plugin_module>)
add_test(NAME conforms COMMAND stackpipe::program plugin check ${plugin})
add_test(NAME converts COMMAND stackpipe::program convert ${PROJECT_SOURCE_DIR}/test/input.txt
  --strict --plugin ${plugin} @FLAG@ new_plugin -o result.folded)
add_test(NAME is_as_expected COMMAND diff -u ${PROJECT_SOURCE_DIR}/test/expected.txt result.folded)
set_tests_properties(converts PROPERTIES FIXTURES_SETUP result)
set_tests_properties(is_as_expected PROPERTIES FIXTURES_REQUIRED result)
