find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS support/*.cpp *_test.cpp)
add_executable(stackpipe_tests ${sources})
# The library looks for plugins beside the program that holds it.
set_target_properties(stackpipe_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(stackpipe_tests PRIVATE stackpipe_cli GTest::gmock_main)
target_compile_definitions(stackpipe_tests PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  BUILD_DIR="${PROJECT_BINARY_DIR}")
# Optimising the tests' own code would cost more time than it saves.
target_compile_options(stackpipe_tests PRIVATE -O0)
stackpipe_precompile(stackpipe_tests support/support.hpp)
add_library(no_plugin MODULE plugins/no_plugin.cpp)
set_target_properties(no_plugin PROPERTIES PREFIX "")
add_dependencies(stackpipe_tests stackpipe no_plugin)
if(STACKPIPE_SANITIZE)
  # Starting an instrumented program for each test would take a third of the time.
  set(shards 16)
  foreach(shard RANGE 1 ${shards})
    math(EXPR index "${shard} - 1")
    add_test(NAME Shard.${shard} COMMAND stackpipe_tests --gtest_brief=1)
    set_tests_properties(Shard.${shard} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${index}" TIMEOUT 1200)
  endforeach()
else()
  gtest_discover_tests(stackpipe_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)
endif()

# Without libFuzzer it is only compiled, so that it cannot go stale.
if(STACKPIPE_SANITIZE MATCHES fuzzer)
  add_executable(stackpipe_fuzz fuzz/fuzz.cpp)
  target_link_options(stackpipe_fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(stackpipe_fuzz OBJECT fuzz/fuzz.cpp)
endif()
target_link_libraries(stackpipe_fuzz PRIVATE stackpipe_cli)
target_compile_definitions(stackpipe_fuzz PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")

# What builds plugins with the compiler would not build them with our sanitizers.
if(NOT STACKPIPE_SANITIZE)
  foreach(kind reader filter writer)
    add_test(NAME Scaffold.${kind} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/scaffold.sh $<TARGET_FILE:stackpipe> ${kind})
  endforeach()
  add_test(NAME Library.LinksFromTheBuildTree COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/build_tree.sh ${PROJECT_BINARY_DIR})
  add_test(NAME Promises.ReleasedSources COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/released.sh ${PROJECT_BINARY_DIR})
  # Debian's own Python is the one that sees its packages. Without one, these tests fail, and all else still builds.
  find_program(PYTHON python3 HINTS /usr/bin)
  add_test(NAME Dask.Driver COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/plugins/dask_test.py)
  set_tests_properties(Dask.Driver PROPERTIES ENVIRONMENT STACKPIPE=$<TARGET_FILE:stackpipe> TIMEOUT 300)
  add_test(NAME Layers.PointOneWay COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/docs/layers_test.py)

  add_test(NAME Python.Package COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/library/python_test.py)
  set(environment "STACKPIPE=$<TARGET_FILE:stackpipe>;PYTHONPATH=${PROJECT_BINARY_DIR}/python")
  set_tests_properties(Python.Package PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 120)

  foreach(part Manual Examples Schema)
    add_test(NAME Docs.${part} COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/docs/docs_test.py ${part})
    set_tests_properties(Docs.${part} PROPERTIES ENVIRONMENT "${environment}")
  endforeach()
endif()

# Skipped where its tools are missing; ./dev test installs them.
foreach(part flamegraph html page_figures viewers)
  add_test(NAME Browser.${part}
    COMMAND sh -c "test -d node_modules || exit 77; exec node --test ${part}.test.js"
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/browser)
  set_tests_properties(Browser.${part} PROPERTIES
    ENVIRONMENT "STACKPIPE=$<TARGET_FILE:stackpipe>;BROWSER=chromium" SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()
foreach(part flamegraph html)
  add_test(NAME Browser.${part}_in_firefox
    COMMAND sh -c "test -d node_modules && command -v \${FIREFOX:-firefox-esr} || exit 77; exec node --test ${part}.test.js"
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/browser)
  set_tests_properties(Browser.${part}_in_firefox PROPERTIES
    ENVIRONMENT "STACKPIPE=$<TARGET_FILE:stackpipe>;BROWSER=firefox" SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()
