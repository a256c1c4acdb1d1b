find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(stackpipe_cli STATIC ${sources})
target_link_libraries(stackpipe_cli PUBLIC stackpipe_library PRIVATE CLI11::CLI11)
stackpipe_precompile(stackpipe_cli)
stackpipe_optimise_less(stackpipe_cli)

add_executable(stackpipe main.cpp)
add_executable(stackpipe::program ALIAS stackpipe)
target_link_libraries(stackpipe PRIVATE stackpipe_cli)
set_target_properties(stackpipe PROPERTIES EXPORT_NAME program RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The build folder is a CMake package, which needs the library to be there.
add_dependencies(stackpipe gpu_memory stackpipe_shared)

set(share ${PROJECT_BINARY_DIR}/share)
file(MAKE_DIRECTORY ${share}/man/man1 ${share}/bash-completion/completions ${share}/zsh/vendor-completions
  ${share}/fish/vendor_completions.d)
add_custom_command(TARGET stackpipe POST_BUILD
  COMMAND stackpipe generate man > ${share}/man/man1/stackpipe.1
  COMMAND stackpipe generate bash > ${share}/bash-completion/completions/stackpipe
  COMMAND stackpipe generate zsh > ${share}/zsh/vendor-completions/_stackpipe
  COMMAND stackpipe generate fish > ${share}/fish/vendor_completions.d/stackpipe.fish)
