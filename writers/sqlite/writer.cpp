#include <fstream>

#include "core/files/temporary_folder.hpp"
#include "core/model/measure.hpp"
#include "core/text/escape.hpp"
#include "writers/builtin.hpp"
#include "writers/shared/sums.hpp"
#include "writers/sqlite/database.hpp"

namespace stackpipe::sqlite {
namespace {

constexpr std::string_view schema =
#include "writers/sqlite/schema.sql.inc"
    ;

using Field = Database::Field;

Field text_or_null(std::string_view text) { return text.empty() ? Field{} : printable(text); }
Field number_unless(std::int64_t number, std::int64_t unknown) {
  return number == unknown ? Field{} : number;
}

Field amount_field(Value value) {
  if (value.billionths() % billion != 0 || value > Value::whole(INT64_MAX)) return value.to_double();
  return static_cast<std::int64_t>(value.billionths() / billion);
}

/// Gives ids their rows' numbers, from 1 in the order of first use, so that the file is the same in every
/// run.
template <typename Id>
class RowNumbers {
 public:
  template <typename Insert>
  std::int64_t of(Id id, Insert insert) {
    std::int64_t& number = numbers_[id];
    if (number == 0) insert(number = ++count_);
    return number;
  }

 private:
  IdMap<Id, std::int64_t> numbers_;
  std::int64_t count_ = 0;
};

class DatabaseFiller {
 public:
  DatabaseFiller(Database& database, ProfileTables& tables) : database_(database), tables_(tables) {}

  void add_metrics(const WriterContext& context) {
    const Database::Statement insert = database_.prepare("INSERT INTO metrics VALUES (?, ?, ?, ?, ?)");
    for (std::size_t i = 0; i < context.profile.metrics.size(); ++i) {
      const Metric& metric = context.profile.metrics[i];
      database_.run(insert, {static_cast<std::int64_t>(i), printable(metric.name),
                             printable(context.profile.unit_of(i)),
                             text_or_null(is_known(metric.measure) ? common_metric(metric.measure).name : ""),
                             std::int64_t{i == context.metric ? 1 : 0}});
    }
  }

  void add_samples(const Sums& sums, std::size_t shown_metric) {
    const Database::Statement insert = database_.prepare("INSERT INTO samples VALUES (?, ?, ?, ?, ?)");
    const Database::Statement insert_amount = database_.prepare("INSERT INTO amounts VALUES (?, ?, ?)");
    for (std::int64_t number = 1; const Sums::Row& row : sums.rows) {
      const auto [thread, labels] = sums.contexts[index_of(row.context)];
      database_.run(insert, {number, stack_number(row.stack), thread_number(thread), labels_number(labels),
                             amount_field(row.values[shown_metric])});
      for (std::size_t i = 0; i < row.values.size(); ++i) {
        if (!row.values[i].is_zero())
          database_.run(insert_amount, {number, static_cast<std::int64_t>(i), amount_field(row.values[i])});
      }
      ++number;
    }
  }

 private:
  std::int64_t stack_number(StackId stack) {
    if (stack == StackId::empty)
      stack = tables_.stacks.child(stack, tables_.symbols.intern(FrameText{"[empty]"}));
    return stacks_.get(stack, [&](std::int64_t caller, StackId callee) {
      database_.run(insert_stack_,
                    {++stack_count_, number_unless(caller, 0), frame_number(tables_.stacks.key(callee))});
      return stack_count_;
    });
  }

  std::int64_t frame_number(FrameId id) {
    return frames_.of(id, [&](std::int64_t number) {
      const FrameText frame = tables_.symbols.frame(id);
      database_.run(insert_frame_, {number, printable(frame.name), text_or_null(frame.file),
                                    number_unless(frame.start_line, 0), number_unless(frame.line, 0),
                                    text_or_null(frame.module), std::int64_t{frame.inlined ? 1 : 0}});
    });
  }

  std::int64_t thread_number(ThreadId id) {
    return threads_.of(id, [&](std::int64_t number) {
      const ThreadText thread = tables_.symbols.thread(id);
      database_.run(insert_thread_, {number, text_or_null(thread.name), number_unless(thread.pid, unknown_id),
                                     number_unless(thread.tid, unknown_id)});
    });
  }

  std::int64_t labels_number(LabelsId id) {
    return label_sets_.of(id, [&](std::int64_t number) {
      for (const auto& [key, value] : tables_.symbols.labels(id))
        database_.run(insert_label_, {number, printable(key), printable(value)});
    });
  }

  Database& database_;
  ProfileTables& tables_;
  Database::Statement insert_stack_ = database_.prepare("INSERT INTO stacks VALUES (?, ?, ?)");
  Database::Statement insert_frame_ = database_.prepare("INSERT INTO frames VALUES (?, ?, ?, ?, ?, ?, ?)");
  Database::Statement insert_thread_ = database_.prepare("INSERT INTO threads VALUES (?, ?, ?, ?)");
  Database::Statement insert_label_ = database_.prepare("INSERT INTO labels VALUES (?, ?, ?)");
  StackMap<std::int64_t> stacks_{tables_, 0};
  std::int64_t stack_count_ = 0;
  RowNumbers<FrameId> frames_;
  RowNumbers<ThreadId> threads_;
  RowNumbers<LabelsId> label_sets_;
};

class SqliteWriter final : public Writer {
 public:
  explicit SqliteWriter(const WriterContext& context) : context_(context), export_(context.profile, true) {
    refuse_terminal(context);
  }

  void write(const Sample& sample) override { export_.add(sample); }

  /// SQLite needs a file of its own, and an output may be a pipe or compressed. So the file is copied.
  void finish() override {
    export_.sums.sort();
    const TemporaryFolder folder(context_.temp_dir.empty() ? usual_temporary_folder() : context_.temp_dir);
    fill(folder.path("profile"));
    std::ifstream file(folder.path("profile"), std::ios::binary);
    for (std::string buffer(1 << 16, '\0'); file.read(buffer.data(), std::ssize(buffer)).gcount() > 0;)
      context_.out << std::string_view(buffer).substr(0, file.gcount());
    if (!file.eof()) throw SystemError("cannot read the database back from the temporary folder");
  }

 private:
  void fill(const std::string& path) {
    Database database(path);
    database.execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;" + std::string(schema));
    DatabaseFiller filler(database, export_.tables);
    filler.add_metrics(context_);
    filler.add_samples(export_.sums, context_.metric);
    database.execute("CREATE INDEX samples_by_stack ON samples (stack_id); COMMIT");
  }

  WriterContext context_;
  ExportedSums export_;
};

}  // namespace
}  // namespace stackpipe::sqlite

stackpipe::WriterType stackpipe::sqlite_writer() {
  return {
      .about = {.name = "sqlite",
                .summary = "An SQLite database of samples, stacks, frames and labels, with views by function "
                           "and by label",
                .example = "sqlite: out/profile.sqlite"},
      .endings = {".sqlite", ".db"},
      .needs = always({.labels = WantedLabels::all(), .metrics = true, .lines = true}),
      .make = [](const WriterContext& context) { return std::make_unique<sqlite::SqliteWriter>(context); }};
}
