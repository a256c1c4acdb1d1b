#include <array>

#include "core/model/id_index.hpp"
#include "core/store/sample_store.hpp"
#include "core/store/spool.hpp"

namespace stackpipe {
namespace {

class SummedStore final : public SampleStore {
 public:
  SummedStore(const std::string& spool_folder, std::size_t capacity)
      : spool_(spool_folder), capacity_(capacity) {}

  void add(const Sample& sample) override {
    // Calls can only be counted from samples that keep their order.
    if (sample.is_call_log) return spool_.append(sample);
    if (sample.is_gap) return;
    // Rows all have one length, so a wider sample starts a new table.
    if (sample.values.size() > columns_) {
      add_up_waiting();
      spill();
      columns_ = sample.values.size();
    }
    if (!sample.squares.is_zero()) waiting_squares_.emplace_back(waiting_keys_.size(), sample.squares);
    waiting_keys_.push_back({sample.stack, sample.thread, sample.labels});
    for (std::size_t column = 0; column < columns_; ++column) waiting_values_.push_back(sample.value(column));
    if (waiting_keys_.size() == most_waiting) add_up_waiting();
  }

  void replay(const Visit& visit) override {
    add_up_waiting();
    // The writers will need the memory, if there are that many sums.
    if (spool_.flush() > 0) {
      spill();
      keys_.shrink_to_fit();
      sums_.shrink_to_fit();
    }
    rows_ = {};
    for (Spool<SampleCodec>::Cursor cursor(spool_, {0, spool_.flush()}); cursor.advance();)
      visit(cursor.item());
    visit_sums(visit);
  }

  void save(Encoder& out, const std::string& spool_path) override {
    add_up_waiting();
    spool_.save(out, spool_path);
    out.put_number(keys_.size());
    SampleCodec codec;
    visit_sums([&](const Sample& sum) { codec.encode(sum, out); });
  }

  void load(Decoder& in, const std::string& spool_path, const Visit& check) override {
    spool_.load(in, spool_path, check);
    add_saved(in, check);
  }

 private:
  struct Key {
    StackId stack;
    ThreadId thread;
    LabelsId labels;

    friend bool operator==(const Key&, const Key&) = default;
  };

  static std::size_t hash_of(const Key& key) {
    return mix_ids(index_of(key.stack), std::uint64_t{index_of(key.labels)} << 24 ^ index_of(key.thread));
  }

  static constexpr std::size_t most_waiting = 128;

  /// Adds the buffered samples in separate short loops, so that their cache misses overlap.
  void add_up_waiting() {
    make_room(waiting_keys_.size());
    std::array<std::uint32_t, most_waiting> places{};
    for (const Key& key : waiting_keys_) rows_.prefetch(hash_of(key));
    for (const Key& key : waiting_keys_) {
      // A row with the same hash is almost surely the right one.
      const std::size_t row =
          rows_.find(hash_of(key), [](std::uint32_t /*row*/) { return true; }).value_or(0);
      __builtin_prefetch(keys_.data() + row);
      __builtin_prefetch(sums_.data() + row * columns_);
    }
    for (std::size_t i = 0; i < waiting_keys_.size(); ++i) places[i] = row_for(waiting_keys_[i]);
    sums_.resize(keys_.size() * columns_);
    const Value* value = waiting_values_.data();
    for (std::size_t i = 0; i < waiting_keys_.size(); ++i) {
      for (std::size_t column = 0; column < columns_; ++column)
        sums_[places[i] * columns_ + column] += *value++;
    }
    if (!waiting_squares_.empty()) squares_.resize(keys_.size());
    for (const auto& [index, squares] : waiting_squares_) squares_[places[index]] += squares;
    waiting_squares_.clear();
    waiting_keys_.clear();
    waiting_values_.clear();
  }

  std::uint32_t row_for(const Key& key) {
    return rows_.find_or_add(
        hash_of(key), [&](std::uint32_t place) { return keys_[place] == key; },
        [&] {
          keys_.push_back(key);
          return static_cast<std::uint32_t>(keys_.size() - 1);
        });
  }

  void make_room(std::size_t rows) {
    if (keys_.size() + rows > capacity_) spill();
    constexpr std::size_t sign_of_many = 1 << 14;
    if (keys_.size() < sign_of_many || keys_.capacity() >= capacity_) return;
    // Reserving the full capacity at once avoids repeated reallocation.
    keys_.reserve(capacity_);
    sums_.reserve(capacity_ * columns_);
  }

  void spill() {
    visit_sums([&](const Sample& sum) { spool_.append(sum); });
    rows_.clear();
    keys_.clear();
    sums_.clear();
    squares_.clear();
  }

  void visit_sums(const Visit& visit) const {
    Sample sample;
    const Value* row = sums_.data();
    for (const Key& key : keys_) {
      sample.stack = key.stack;
      sample.thread = key.thread;
      sample.labels = key.labels;
      sample.values.assign(row, row + columns_);
      row += columns_;
      const auto index = static_cast<std::size_t>(&key - keys_.data());
      sample.squares = index < squares_.size() ? squares_[index] : Squares{};
      visit(sample);
    }
  }

  Spool<SampleCodec> spool_;
  std::size_t capacity_;
  std::size_t columns_ = 0;
  IdIndex<std::uint32_t> rows_;
  LargeVector<Key> keys_;
  LargeVector<Value> sums_;
  LargeVector<Squares> squares_;  ///< May be shorter than `keys_`; the missing rows are 0.
  std::vector<Key> waiting_keys_;
  std::vector<Value> waiting_values_;
  std::vector<std::pair<std::size_t, Squares>> waiting_squares_;
};

}  // namespace

std::unique_ptr<SampleStore> make_summed_store(const std::string& spool_folder, std::size_t capacity) {
  return std::make_unique<SummedStore>(spool_folder, capacity);
}

}  // namespace stackpipe
