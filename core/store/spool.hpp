#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "core/io/binary.hpp"
#include "core/io/file.hpp"
#include "core/model/sample.hpp"

namespace stackpipe {

/// Writes or reads samples one after another, each in some ten bytes, as a change from the one before.
class SampleCodec {
 public:
  void encode(const Sample& sample, Encoder& out);
  void decode(Decoder& in, Sample& sample);

 private:
  std::uint64_t time_ = 0;
  std::uint64_t period_ = 0;
  std::uint64_t ordinal_ = 0;
};

/// A stretch of a spool, in bytes.
struct Extent {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

/// Samples on disk, in checksummed blocks. The file is made with the first block, and has no name unless
/// it is saved.
class Spool {
 public:
  explicit Spool(std::string folder) : folder_(std::move(folder)) {}

  /// Whether a file starts with a sound block, as one that `save` left does.
  static bool is_one(const std::string& path);

  void append(const Sample& sample);

  /// Writes out what is buffered, and returns the offset at which the next sample will be.
  std::uint64_t flush();

  /// For checkpoints: makes all that was appended lie safely at `path`, and notes how much that is.
  void save(Encoder& out, const std::string& path);

  /// Checks what was saved, and drops what came after it.
  void load(Decoder& in, const std::string& path, const std::function<void(const Sample&)>& check);

  /// Reads the samples between two offsets that `flush` gave.
  class Cursor {
   public:
    Cursor(const Spool& spool, Extent extent) : spool_(spool), rest_(extent) {}
    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;

    /// False at the end. Otherwise the next sample is in `sample()`.
    bool advance();
    [[nodiscard]] const Sample& sample() const { return sample_; }

   private:
    void load_block();

    const Spool& spool_;
    Extent rest_;
    std::string block_;
    Decoder decoder_;
    SampleCodec codec_;
    Sample sample_;
  };

 private:
  void open_at_end(const std::string& path);

  std::string folder_;
  bool has_name_ = false;
  std::optional<File> file_;
  std::uint64_t size_ = 0;
  Encoder block_;
  SampleCodec codec_;
};

}  // namespace stackpipe
