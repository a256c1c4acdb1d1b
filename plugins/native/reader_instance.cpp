#include "plugins/native/reader_instance.hpp"

#include <fmt/core.h>

#include "core/io/chunker.hpp"
#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "plugins/native/declaration.hpp"

namespace stackpipe::native {

ReaderInstance::ReaderInstance(std::shared_ptr<const Opening> opening)
    : Instance(opening->declaration, &opening->options), opening_(std::move(opening)) {
  place = opening_->name;
  serve_interning(opening_->symbols);
  serve<&ReaderInstance::on_head>(head);
  serve<&ReaderInstance::on_add_metric>(add_metric);
  serve<&ReaderInstance::on_set_period>(set_period);
  serve<&ReaderInstance::on_allow_splitting>(allow_splitting);
  serve<&ReaderInstance::on_add_source>(add_source);
  serve<&ReaderInstance::on_expect_calls>(expect_calls);
  serve<&ReaderInstance::on_intern_thread>(intern_thread);
  if (opening_->addresses) serve<&ReaderInstance::on_intern_frame>(intern_frame);
  serve<&ReaderInstance::on_add_samples>(add_samples);

  serve<&ReaderInstance::on_add_calls>(add_calls);
  serve<&ReaderInstance::on_skip>(skip);
  serve<&ReaderInstance::on_leave_out>(leave_out);
  if (opening_->file != nullptr) {
    file_size_ = opening_->file->size().value_or(0);
    serve<&ReaderInstance::on_input_size>(input_size);
    serve<&ReaderInstance::on_read_at>(read_at);
  }

  apply_flags(component.flags, contents_.sources[0]);
  open_instance();
  is_opening_ = false;
  if (contents_.call_log) return;
  for (Source& own : contents_.sources) {
    has_frequency_ = declaration.has(SP_IN_ORDER | SP_HAS_TIMES) && apply_frequency(opening_->options, own);
    if (declaration.has(SP_HAS_TIMES)) apply_max_gap(opening_->options, own);
  }
}

void ReaderInstance::parse(const Lines& lines, Batch& out) {
  read_lines(lines, 0, out);
  finish(out);
}

void ReaderInstance::read(ByteSource& input, Batch& out) {
  if (reads_lines()) {
    for_each_piece(input, opening_->limits, out,
                   [&](const Lines& lines, std::uint64_t first) { read_lines(lines, first, out); });
    // The lines' text has been freed, so `finish` must not refer to it.
    first_line_ += texts_.size() - std::min<std::size_t>(texts_.size(), 1);
    texts_.clear();
  } else if (!declaration.has(SP_NO_FILE)) {
    out_ = &out;
    std::string block(Chunker::usual_size, '\0');
    while (const std::size_t size = input.fill(block.data(), block.size())) {
      const sp_text bytes{block.data(), size};
      call(component.read, state, &bytes, std::size_t{1});
    }
  }
  finish(out);
}

void ReaderInstance::finish(Batch& out) {
  out_ = &out;
  call(component.finish, state);
  if (opening_->addresses) opening_->addresses->report();
  for (const std::string& warning : take_warnings()) out.tally({core_counter("plugin.warning"), warning});
  out_ = nullptr;
}

std::size_t ReaderInstance::find_cut(std::string_view lines) {
  if (component.cut == nullptr) return line_start(lines, lines.size() - 1);
  const std::size_t cut = call(component.cut, state, text_of(lines));
  if (cut > lines.size() || (cut > 0 && lines[cut - 1] != '\n'))
    throw RunError(
        fmt::format("{}: {} cut the input where no line starts", printable(place), declaration.title));
  return cut;
}

void ReaderInstance::read_lines(const Lines& lines, std::uint64_t first, Batch& out) {
  out_ = &out;
  first_line_ = first;
  last_may_be_cut_ = lines.size() > 0 && lines.may_be_cut(lines.size() - 1);
  texts_.resize(lines.size());
  for (std::size_t i = 0; i < texts_.size(); ++i) texts_[i] = text_of(lines[i]);
  call(component.read, state, texts_.data(), texts_.size());
}

void ReaderInstance::require_opening(const std::string& function) const {
  if (!is_opening_) throw Fault("it called " + function + " after open");
}

Batch& ReaderInstance::batch_for(const char* function) {
  if (out_ == nullptr) throw Fault(fmt::format("it called {} outside read and finish", function));
  return *out_;
}

void ReaderInstance::count_records(std::size_t count, Batch& out) {
  if (reads_lines()) return;
  out.count_lines(count);
  if (!declaration.has(SP_SEEKS)) first_line_ += count;
}

sp_text ReaderInstance::on_head() {
  require_opening("head");
  return text_of(opening_->head);
}

void ReaderInstance::on_add_metric(const char* name, const char* unit) {
  require_opening("add_metric");
  if (contents_.call_log) throw Fault("a log of calls has no metric but time");
  const Metric added{or_empty(name), or_empty(unit)};
  for (const Metric& other : contents_.metrics) {
    if (added.name.empty() || other.name == added.name)
      throw Fault("a metric needs a name of its own, not " + in_quotes(added.name));
  }
  contents_.metrics.push_back(added);
  contents_.default_metric = 1;
}

void ReaderInstance::on_set_period(std::int64_t nanoseconds) {
  require_opening("set_period");
  if (nanoseconds <= 0) throw Fault("a period must be above 0");
  contents_.sources[0].event.period = nanoseconds;
  contents_.sources[0].event.period_origin = PeriodOrigin::stated;
}

void ReaderInstance::on_allow_splitting() {
  require_opening("allow_splitting");
  if (!reads_lines()) throw Fault("only lines can be split");
  may_split_ = true;
}

void ReaderInstance::on_add_source(const sp_source* given) {
  require_opening("add_source");
  if (contents_.call_log) throw Fault("a log of calls has no source but its own");
  const Source added =
      source_from(sized_item(given, 0, "sp_source"), opening_->name, contents_.metrics.size());
  if (!std::exchange(has_own_sources_, true)) contents_.sources.clear();
  contents_.sources.push_back(added);
}

void ReaderInstance::on_expect_calls(const sp_call_log* given) {
  require_opening("expect_calls");
  const sp_call_log log = sized_item(given, 0, "sp_call_log");
  const auto unit = nanoseconds_in(or_empty(log.time_unit));
  if (!unit || log.end_tick < 0)
    throw Fault("a log of calls needs a time_unit such as us, and an end_tick from 0 up");
  if (has_own_sources_ || contents_.metrics.size() > 1)
    throw Fault("a log of calls has no other sources or metrics");
  on_add_metric("time", log.time_unit);
  contents_.sources = {CallLog::source(opening_->name)};
  contents_.call_log = {*unit, log.nests_by_length != 0, log.end_tick,
                        log.closing_time != SP_UNKNOWN ? std::optional(log.closing_time) : std::nullopt};
}

sp_id ReaderInstance::on_intern_frame(const sp_frame* given) {
  const sp_id own = Instance::on_intern_frame(given);
  if ((given->flags & SP_HAS_ADDRESS) == 0 || (given->flags & SP_UNSYMBOLIZED) == 0) return own;
  const Binary binary{std::string(view(given->module)), to_lower(view(given->build_id))};
  const auto [entry, is_new] =
      address_ids_.try_emplace({binary.path, binary.build_id, given->mapping_start, given->address},
                               first_address_id + frames_of_addresses_.size());
  if (is_new) frames_of_addresses_.push_back(opening_->addresses->at(binary, location_of(*given)));
  return entry->second;
}

sp_id ReaderInstance::on_intern_thread(const sp_thread* given) {
  const sp_id id = Instance::on_intern_thread(given);
  sources_of_threads_[id] = given->source;
  return id;
}

void ReaderInstance::on_add_samples(const sp_sample* samples, std::size_t count) {
  Batch& out = batch_for("add_samples");
  if (contents_.call_log && count > 0) throw Fault("it added samples after expect_calls");
  for (const sp_sample& sample : required(samples, count)) {
    frames_.clear();
    for (const sp_id id : required(sample.frames, sample.depth)) {
      if (const std::size_t address = id - first_address_id; address < frames_of_addresses_.size()) {
        std::ranges::copy(frames_of_addresses_[address], std::back_inserter(frames_));
      } else {
        frames_.push_back(frame_ids.redeem(id));
      }
    }
    values_from(sample, contents_.metrics.size(), values_);
    const ThreadId own_thread = thread_from(sample.thread);
    const Source& own = contents_.sources[has_own_sources_ ? sources_of_threads_[sample.thread] : 0];
    if (sample.time != 0 && own.timing != Timing::clock)
      throw Fault("a sample has a time, and the flag SP_HAS_TIMES is not set");
    const bool has_usual_period = sample.kind == SP_ORDINARY && (sample.period == 0 || has_frequency_);
    out.add({.line = first_line_,
             .time = sample.time,
             .period = has_usual_period ? own.event.period : sample.period,
             .thread = own_thread,
             .labels = labels_from(sample.labels),
             .is_gap = sample.kind == SP_GAP,
             .is_wait = sample.kind == SP_WAIT},
            frames_, values_);
  }
  count_records(count, out);
}

void ReaderInstance::on_add_calls(const sp_call* calls, std::size_t count) {
  Batch& out = batch_for("add_calls");
  if (!contents_.call_log) throw Fault("it called add_calls without expect_calls");
  for (const sp_call& given : required(calls, count)) {
    CallEvent event{.line = first_line_ + (reads_lines() ? given.index : 0),
                    .time = given.time,
                    .thread = thread_from(given.thread)};
    if (declaration.has(SP_SEEKS) && given.index != 0) event.line = given.index;
    if (given.kind != SP_CALL_END || given.frame != 0) event.frame = frame_ids.redeem(given.frame);
    if (given.kind == SP_CALL_END) {
      event.kind = CallEvent::Kind::end;
    } else if (given.kind == SP_CALL_WHOLE && given.length == SP_UNKNOWN) {
      event.kind = CallEvent::Kind::endless_call;
    } else if (given.kind == SP_CALL_WHOLE && given.length >= 0) {
      event.kind = CallEvent::Kind::whole_call;
      event.length = given.length;
    } else if (given.kind != SP_CALL_BEGIN) {
      throw Fault("a call is of no known kind, or has a negative length");
    }
    out.add(event);
    count_records(1, out);
  }
}

void ReaderInstance::on_skip(std::size_t index, const char* cause) {
  Batch& out = batch_for("skip");
  const std::string complaint = printable(or_empty(cause));
  if (!reads_lines()) {
    out.skip(declaration.has(SP_SEEKS) ? index : first_line_, complaint, "");
    return count_records(1, out);
  }
  if (texts_.empty()) return out.skip(first_line_, complaint, "");
  if (index >= texts_.size()) throw Fault(fmt::format("it skipped line {} of {}", index, texts_.size()));
  const std::string_view line = view(texts_[index]);
  if (declaration.has(SP_NO_COMMENTS) ? line.empty() : is_blank_or_comment(line)) return;
  if (last_may_be_cut_ && index + 1 == texts_.size()) return out.cut_off(first_line_ + index, line);
  out.skip(first_line_ + index, complaint, line);
}

void ReaderInstance::on_leave_out(std::uint64_t count, const char* which) {
  if (count > 0)
    batch_for("leave_out").tally({core_counter("plugin.left_out"), printable(or_empty(which))}, count);
}

std::size_t ReaderInstance::on_read_at(std::uint64_t offset, void* buffer, std::size_t size) {
  if (offset >= file_size_ || size == 0) return 0;
  size = std::min<std::uint64_t>(size, file_size_ - offset);
  opening_->file->read_at(offset, &required(static_cast<char*>(buffer)), size);
  first_line_ = offset;
  return size;
}

}  // namespace stackpipe::native
