#pragma once

#include <sqlite3.h>

#include <initializer_list>
#include <memory>
#include <string>
#include <variant>

#include "core/error.hpp"

namespace stackpipe::sqlite {

/// A new database file. Each failure is a SystemError, as only the disk can cause one.
class Database {
 public:
  using Field = std::variant<std::monostate, std::int64_t, double, std::string>;
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  explicit Database(const std::string& path) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open(path.c_str(), &opened);
    handle_.reset(opened);
    check(status);
  }

  void execute(const std::string& sql) {
    check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
  }

  Statement prepare(const std::string& sql) {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &prepared, nullptr));
    return {prepared, sqlite3_finalize};
  }

  /// Runs a statement with these values for its parameters.
  void run(const Statement& statement, std::initializer_list<Field> fields) {
    for (int at = 1; const Field& field : fields) check(bind(statement.get(), at++, field));
    check(sqlite3_step(statement.get()));
    check(sqlite3_reset(statement.get()));
  }

 private:
  static int bind(sqlite3_stmt* statement, int at, const Field& field) {
    if (const auto* const whole = std::get_if<std::int64_t>(&field))
      return sqlite3_bind_int64(statement, at, *whole);
    if (const auto* const real = std::get_if<double>(&field))
      return sqlite3_bind_double(statement, at, *real);
    const auto* const text = std::get_if<std::string>(&field);
    return text != nullptr ? sqlite3_bind_text(statement, at, text->c_str(), -1, nullptr)
                           : sqlite3_bind_null(statement, at);
  }

  void check(int status) const {
    if (status != SQLITE_OK && status != SQLITE_DONE)
      throw SystemError(std::string("cannot write the database: ") + sqlite3_errmsg(handle_.get()));
  }

  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, sqlite3_close};
};

}  // namespace stackpipe::sqlite
