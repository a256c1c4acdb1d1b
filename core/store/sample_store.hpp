#pragma once

#include <functional>
#include <memory>

#include "core/store/sample_codec.hpp"

namespace stackpipe {

/// Holds any number of samples in bounded memory. What does not fit goes to a spool.
class SampleStore {
 public:
  using Visit = std::function<void(const Sample&)>;

  virtual ~SampleStore() = default;
  virtual void add(const Sample& sample) = 0;

  /// Visits all samples. It may be called again, but nothing may be added after it.
  virtual void replay(const Visit& visit) = 0;

  /// For checkpoints. What is not in memory is kept at `spool_path`. `load` needs an empty store, and passes
  /// each sample to `check` first.
  virtual void save(Encoder& out, const std::string& spool_path) = 0;
  virtual void load(Decoder& in, const std::string& spool_path, const Visit& check) = 0;

 protected:
  /// Decodes a count and that many samples, which `save` wrote with one codec, and adds them.
  void add_saved(Decoder& in, const Visit& check) {
    SampleCodec codec;
    Sample sample;
    for (std::size_t count = in.count(); count > 0; --count) {
      codec.decode(in, sample);
      check(sample);
      add(sample);
    }
  }
};

/// Adds up samples of equal thread, labels and stack, as far as `capacity` distinct ones allow. Times are
/// lost.
std::unique_ptr<SampleStore> make_summed_store(const std::string& spool_folder, std::size_t capacity);

/// Gives samples back by time, then ordinal, then period, holding `capacity` of them in memory.
std::unique_ptr<SampleStore> make_sorted_store(const std::string& spool_folder, std::size_t capacity);

}  // namespace stackpipe
