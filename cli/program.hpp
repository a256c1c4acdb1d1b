#pragma once

#include "cli/command.hpp"

namespace stackpipe::cli {

Command program();

Command run_command();
Command convert_command();
Command top_command();
Command diff_command();
Command init_command();
Command check_command();
Command test_command();
Command schema_command();
Command split_command();
Command list_command();
Command explain_command();
Command plugin_command();
Command generate_command();

void print(std::string_view text);            ///< Writes to standard output.
void print_message(const std::string& text);  ///< Writes to standard error.
void print_warning(const std::string& text);

/// Prints the exception that is being handled, after `subject` if there is one. Returns the exit status.
int report_failure(const std::string& subject = "");

/// Calls `work` for each path, and goes on after a failure. Returns the highest exit status.
int worst_status_of(const std::vector<std::string>& paths,
                    const std::function<int(const std::string&)>& work);

}  // namespace stackpipe::cli
