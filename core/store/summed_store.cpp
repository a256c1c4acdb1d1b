#include <tsl/robin_map.h>

#include "core/store/sample_store.hpp"

namespace stackpipe {
namespace {

class SummedStore final : public SampleStore {
 public:
  SummedStore(const std::string& spool_folder, std::size_t capacity)
      : spool_(spool_folder), capacity_(capacity) {}

  void add(const Sample& sample) override {
    // Rows all have one length, so a wider sample, or one too many, starts a new table.
    if (sample.values.size() > columns_ || keys_.size() == capacity_) {
      visit_sums([&](const Sample& sum) { spool_.append(sum); });
      rows_.clear();
      keys_.clear();
      sums_.clear();
      columns_ = std::max(columns_, sample.values.size());
    }
    const Key key{sample.stack, sample.thread, sample.labels};
    constexpr std::size_t sign_of_many = 4096;
    if (keys_.size() == sign_of_many && keys_.capacity() < capacity_) {
      // Room for all at once saves growing through every size between.
      rows_.reserve(capacity_);
      keys_.reserve(capacity_);
      sums_.reserve(capacity_ * columns_);
    }
    const auto [row, is_new] = rows_.try_emplace(key, static_cast<std::uint32_t>(keys_.size()));
    if (is_new) {
      keys_.push_back(key);
      for (std::size_t column = 0; column < columns_; ++column) sums_.push_back(sample.value(column));
      return;
    }
    Value* sum = &sums_[row->second * columns_];
    for (const Value value : sample.values) *sum++ += value;
  }

  void replay(const Visit& visit) override {
    Rows().swap(rows_);
    for (Spool::Cursor cursor(spool_, {0, spool_.flush()}); cursor.advance();) visit(cursor.sample());
    visit_sums(visit);
  }

  void save(Encoder& out, const std::string& spool_path) override {
    spool_.save(out, spool_path);
    out.put_number(keys_.size());
    SampleCodec codec;
    visit_sums([&](const Sample& sum) { codec.encode(sum, out); });
  }

  void load(Decoder& in, const std::string& spool_path) override {
    spool_.load(in, spool_path);
    add_saved(in);
  }

 private:
  struct Key {
    StackId stack;
    ThreadId thread;
    LabelsId labels;

    friend bool operator==(const Key&, const Key&) = default;
  };
  struct KeyHash {
    std::size_t operator()(const Key& key) const {
      return mix_ids(index_of(key.stack), std::uint64_t{index_of(key.labels)} << 24 ^ index_of(key.thread));
    }
  };

  using Rows = tsl::robin_map<Key, std::uint32_t, KeyHash, std::equal_to<>,
                              TableAllocator<std::pair<Key, std::uint32_t>>>;

  void visit_sums(const Visit& visit) const {
    Sample sample;
    const Value* row = sums_.data();
    for (const Key& key : keys_) {
      sample.stack = key.stack;
      sample.thread = key.thread;
      sample.labels = key.labels;
      sample.values.assign(row, row + columns_);
      row += columns_;
      visit(sample);
    }
  }

  Spool spool_;
  std::size_t capacity_;
  std::size_t columns_ = 0;
  Rows rows_;
  LargeVector<Key> keys_;
  LargeVector<Value> sums_;
};

}  // namespace

std::unique_ptr<SampleStore> make_summed_store(const std::string& spool_folder, std::size_t capacity) {
  return std::make_unique<SummedStore>(spool_folder, capacity);
}

}  // namespace stackpipe
