#pragma once

#include "core/files/file.hpp"
#include "plugins/native/instance.hpp"
#include "readers/shared/address_frames.hpp"

namespace stackpipe::native {

/// The arguments for opening a reader instance. Each worker opens its own instance from them.
struct Opening {
  const Declaration& declaration;
  Options options;
  std::string name;
  std::string head;
  Symbols& symbols;
  Limits limits;
  const File* file = nullptr;                  ///< Set only with SP_SEEKS.
  std::unique_ptr<AddressFrames> addresses{};  ///< Set only with SP_SYMBOLIZE.
};

/// An instance of a plugin's reader. It feeds input to the plugin, and serves and checks the plugin's calls.
class ReaderInstance final : public Instance,
                             public RecordParser,
                             public StreamReader,
                             public RandomAccessReader {
 public:
  explicit ReaderInstance(std::shared_ptr<const Opening> opening);

  [[nodiscard]] const Contents& contents() const { return contents_; }
  [[nodiscard]] bool may_split() const { return may_split_ && !opening_->addresses; }

  void parse(const Lines& lines, Batch& out) override;
  void read(ByteSource& input, Batch& out) override;
  void read(Batch& out, unsigned /*jobs*/) override { finish(out); }
  std::size_t find_cut(std::string_view lines);

 private:
  [[nodiscard]] std::size_t source_count() const override { return contents_.sources.size(); }
  [[nodiscard]] bool reads_lines() const { return !declaration.has(SP_READS_BYTES | SP_SEEKS | SP_NO_FILE); }
  void read_lines(const Lines& lines, std::uint64_t first, Batch& out);
  void finish(Batch& out);
  void require_opening(const std::string& function) const;
  Batch& batch_for(const char* function);
  /// Counts records of a format without lines.
  void count_records(std::size_t count, Batch& out);

  // Host functions for `open`.
  sp_text on_head();
  void on_add_metric(const char* name, const char* unit);
  void on_set_period(std::int64_t nanoseconds);
  void on_allow_splitting();
  void on_add_source(const sp_source* given);
  void on_expect_calls(const sp_call_log* given);

  // Host functions for reading.
  sp_id on_intern_frame(const sp_frame* given);
  sp_id on_intern_thread(const sp_thread* given);
  void on_add_samples(const sp_sample* samples, std::size_t count);
  void on_add_calls(const sp_call* calls, std::size_t count);
  void on_skip(std::size_t index, const char* cause);
  void on_leave_out(std::uint64_t count, const char* which);
  [[nodiscard]] std::uint64_t on_input_size() const { return file_size_; }
  std::size_t on_read_at(std::uint64_t offset, void* buffer, std::size_t size);

  std::shared_ptr<const Opening> opening_;
  Contents contents_{.format = declaration.about.name, .sources = {{.name = opening_->name}}};
  bool is_opening_ = true;
  bool may_split_ = false;
  bool has_frequency_ = false;
  bool has_own_sources_ = false;
  std::uint64_t file_size_ = 0;
  IdMap<sp_id, std::size_t> sources_of_threads_;

  /// An address may stand for several frames. Its id is `first_address_id` plus its index here.
  std::vector<std::vector<FrameId>> frames_of_addresses_;
  std::map<std::tuple<std::string, std::string, std::uint64_t, std::uint64_t>, sp_id> address_ids_;
  static constexpr sp_id first_address_id = 1U << 31;
  Batch* out_ = nullptr;
  std::vector<sp_text> texts_;
  /// The number of the first line in `texts_`. For a reader of bytes, the number of records so far. With
  /// SP_SEEKS, the offset of the last read.
  std::uint64_t first_line_ = 0;
  bool last_may_be_cut_ = false;
  std::vector<FrameId> frames_;
  std::vector<Value> values_;
};

}  // namespace stackpipe::native
