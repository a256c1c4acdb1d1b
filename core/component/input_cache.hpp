#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

namespace stackpipe {

/// What readers keep from one input to the next, until all are read. It holds one object of each type, which
/// the readers of several inputs may use at once.
class InputCache {
 public:
  template <typename Kept>
  Kept& get() {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<void>& kept = objects_[typeid(Kept)];
    if (!kept) kept = std::make_shared<Kept>();
    return *static_cast<Kept*>(kept.get());
  }

 private:
  std::mutex mutex_;
  std::map<std::type_index, std::shared_ptr<void>> objects_;
};

}  // namespace stackpipe
