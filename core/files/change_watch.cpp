#include "core/files/change_watch.hpp"

#include <algorithm>

#include "core/text/escape.hpp"
#include "core/text/hash.hpp"

namespace stackpipe {

void ChangeWatch::note(std::uint64_t offset, std::string_view bytes) {
  constexpr std::size_t most_probes = 256;
  if (!is_regular() || bytes.empty() || reads_++ % stride_ != 0) return;
  const std::string_view probed = bytes.substr(0, 1024);
  probes_.push_back({offset, probed.size(), hash_text(probed)});
  if (probes_.size() < most_probes) return;
  for (std::size_t i = 0; i < most_probes / 2; ++i) probes_[i] = probes_[2 * i];
  probes_.resize(most_probes / 2);
  stride_ *= 2;
}

void ChangeWatch::check() {
  const File::Status now = file_.status();
  if (!is_regular() || now == at_start_) return;
  if (now.size < at_start_.size) throw RunError(printable(file_.name()) + " got shorter while it was read");
  has_grown_ = now.size > at_start_.size &&
               std::ranges::all_of(probes_, [&](const Probe& probe) { return is_unchanged(probe); });
  if (!has_grown_) throw RunError(printable(file_.name()) + " was changed while it was read");
}

bool ChangeWatch::is_unchanged(const Probe& probe) const {
  std::string bytes(probe.size, '\0');
  file_.read_at(probe.offset, bytes.data(), bytes.size());
  return hash_text(bytes) == probe.hash;
}

}  // namespace stackpipe
