#include "core/store/external_sort.hpp"
#include "core/store/sample_store.hpp"

namespace stackpipe {

class SortedStore final : public SampleStore {
 public:
  SortedStore(const std::string& spool_folder, std::size_t capacity) : sort_(spool_folder, capacity) {}

  void add(const Sample& sample) override { sort_.add(sample); }
  void replay(const Visit& visit) override { sort_.replay(visit); }

  void save(Encoder& out, const std::string& spool_path) override {
    sort_.spool_.save(out, spool_path);
    out.put_number(sort_.runs_.size());
    for (const Extent& run : sort_.runs_) {
      out.put_number(run.start);
      out.put_number(run.end);
    }
    out.put_signed(std::get<0>(sort_.last_spilled_));
    out.put_number(std::get<1>(sort_.last_spilled_));
    out.put_signed(std::get<2>(sort_.last_spilled_));
    out.put_number(sort_.held_.size());
    SampleCodec codec;
    for (const Sample& sample : sort_.held_) codec.encode(sample, out);
  }

  void load(Decoder& in, const std::string& spool_path, const Visit& check) override {
    sort_.spool_.load(in, spool_path, check);
    for (std::size_t count = in.count(); count > 0; --count) {
      const std::uint64_t start = sort_.runs_.empty() ? 0 : sort_.runs_.back().end;
      sort_.runs_.push_back({in.number(), in.number()});
      Decoder::require(sort_.runs_.back().start == start && sort_.runs_.back().end > start);
    }
    Decoder::require((sort_.runs_.empty() ? 0 : sort_.runs_.back().end) == sort_.spool_.flush());
    sort_.last_spilled_ = {in.signed_number(), in.number(), in.signed_number()};
    add_saved(in, check);
  }

 private:
  ExternalSort<SampleCodec> sort_;
};

std::unique_ptr<SampleStore> make_sorted_store(const std::string& spool_folder, std::size_t capacity) {
  return std::make_unique<SortedStore>(spool_folder, capacity);
}

}  // namespace stackpipe
