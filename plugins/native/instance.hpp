#pragma once

#include <exception>
#include <utility>

#include "core/text/fingerprint_cache.hpp"
#include "core/text/pattern.hpp"
#include "plugins/native/declaration.hpp"

namespace stackpipe::native {

/// A plugin broke a rule of the interface, or gave up.
class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// These throw a Fault if a plugin gave a null pointer where data is needed.
template <typename Pointee>
Pointee& required(Pointee* pointer) {
  if (pointer == nullptr) throw Fault("it gave a host function a null pointer");
  return *pointer;
}
template <typename Item>
std::span<const Item> required(const Item* items, std::size_t count) {
  return {count == 0 ? items : &required(items), count};
}
inline std::string_view checked_view(sp_text text) {
  return {required(text.data, text.size).data(), text.size};
}

/// The ids that one instance was given. The plugin sees each plus 1, so that an id left at 0 is invalid.
template <typename Id>
class IssuedIds {
 public:
  explicit IssuedIds(const char* noun) : noun_(noun) {}

  sp_id issue(Id id) {
    if (index_of(id) >= is_issued_.size()) is_issued_.resize(2 * std::size_t{index_of(id)} + 1);
    is_issued_[index_of(id)] = 1;
    return index_of(id) + 1;
  }

  [[nodiscard]] Id redeem(sp_id id) const {
    if (id == 0 || id > is_issued_.size() || is_issued_[id - 1] == 0)
      throw Fault("it used " + std::to_string(id) + " as the id of " + noun_ + ", and was given no such id");
    return id_at<Id>(id - 1);
  }

 private:
  const char* noun_;
  std::vector<char> is_issued_;
};

/// stackpipe's side of one instance of a plugin's component. It has the host functions that any component may
/// call. Each subclass adds its own, and a call to any other is a Fault.
class Instance : public sp_host {
 public:
  /// `options` is null only for a call to `sniff`.
  Instance(const Declaration& declaration, const Options* options);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  virtual ~Instance();

  /// Runs `callback(host, arguments...)`, then throws any error that occurred in it, with the plugin's name.
  template <typename Result, typename... Parameters, typename... Arguments>
  Result call(Result (*callback)(sp_host*, Parameters...), Arguments... arguments) {
    if constexpr (std::is_void_v<Result>) {
      if (callback != nullptr) attempt([&] { callback(this, arguments...); });
      throw_failure();
    } else {
      const Result result =
          callback != nullptr ? attempt([&] { return callback(this, arguments...); }) : Result{};
      throw_failure();
      return result;
    }
  }

  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

 protected:
  /// Installs `Member` as the host function `slot`. `Member` may throw; `call` reports the error later.
  template <auto Member, typename Result, typename... Parameters>
  static void serve(Result (*&slot)(sp_host*, Parameters...)) {
    slot = [](sp_host* host, Parameters... arguments) -> Result {
      auto& self = static_cast<decltype(owner_of(Member))>(*host);
      if (self.failure_) return Result();
      return self.attempt([&] { return (self.*Member)(arguments...); });
    };
  }

  /// Runs `work` outside a callback, and blames the plugin for a Fault in it.
  template <typename Work>
  auto checked(Work work) {
    const auto result = attempt(work);
    throw_failure();
    return result;
  }

  /// Calls the plugin's `open`. The subclass must have installed all its host functions.
  void open_instance();

  /// Serves the functions that intern frames, threads and labels, with `source_count()` sources.
  void serve_interning(Symbols& symbols);
  [[nodiscard]] virtual std::size_t source_count() const { return 0; }

  sp_id on_intern_frame(const sp_frame* given);
  sp_id on_intern_thread(const sp_thread* given);

  // These convert what the plugin gave, and throw a Fault if it is invalid.
  ThreadId thread_from(sp_id id);
  [[nodiscard]] LabelsId labels_from(sp_id id) const {
    return id != 0 ? labels_ids.redeem(id) : LabelsId::none;
  }
  /// A gap gets no values. Any other sample without values counts once.
  static void values_from(const sp_sample& sample, std::size_t metrics, std::vector<Value>& values);

  const Declaration& declaration;
  const sp_component& component;
  void* state = nullptr;
  std::string place;  ///< The prefix of error messages, if not empty.
  IssuedIds<FrameId> frame_ids{"a frame"};
  IssuedIds<ThreadId> thread_ids{"a thread"};
  IssuedIds<LabelsId> labels_ids{"labels"};

 private:
  template <typename Owner, typename Signature>
  static Owner& owner_of(Signature Owner::*);

  template <typename Work>
  auto attempt(Work work) noexcept -> decltype(work()) {
    try {
      return work();
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
      return decltype(work())();
    }
  }

  template <typename Result, typename... Parameters>
  static void forbid(Result (*&slot)(sp_host*, Parameters...));
  void throw_failure();

  void on_fail(const char* cause);
  void on_reject(const char* name, const char* cause);
  void on_warn(const char* text);
  const char* on_option(const char* name, std::size_t index);
  int on_parse_amount(sp_text text, sp_amount* amount);
  int on_parse_time(sp_text text, std::int64_t unit, std::int64_t* nanoseconds);
  int on_matches(const char* name, sp_text text);
  sp_id on_intern_labels(const sp_label* given, std::size_t count);

  const Options* options_;
  Symbols* symbols_ = nullptr;
  std::optional<ThreadId> nameless_;
  bool is_open_ = false;
  std::exception_ptr failure_;
  std::vector<std::string> warnings_;
  FingerprintCache<sp_id> plain_frames_;
  std::map<const char*, Pattern> patterns_;  ///< Keyed by the address of the option's value.
};

/// The component's About, with its `check`.
About about_of(const SharedDeclaration& declaration);

}  // namespace stackpipe::native
