#include "readers/perf/data/stack_walker.hpp"

#include "readers/perf/data/registers.hpp"
#include "readers/shared/counters.hpp"

namespace stackpipe::perf_data {
namespace {

// Values from here up are no addresses, but say whose the next ones are.
constexpr auto first_context = static_cast<std::uint64_t>(-4095);
constexpr auto kernel_context = static_cast<std::uint64_t>(-128);
constexpr auto user_context = static_cast<std::uint64_t>(-512);
constexpr auto deferred_user_context = static_cast<std::uint64_t>(-640);

constexpr std::size_t usual_max_stack = 127;

}  // namespace

std::optional<std::uint64_t> deferred_cookie(std::string_view chain) {
  if (chain.size() < 16) return std::nullopt;
  ByteCursor in(chain.substr(chain.size() - 16), "", 0);
  return in.u64() == deferred_user_context ? std::optional(in.u64()) : std::nullopt;
}

const AddressSpace& StackWalker::space_for(CpuMode mode, const AddressSpace& user) const {
  return mode == CpuMode::kernel ? processes_.kernel() : mode == CpuMode::user ? user : no_space_;
}

void StackWalker::walk(const SampleFields& sample, CpuMode mode, const Attributes& attributes, Thread& thread,
                       std::optional<std::string_view> user_chain, std::vector<SiteId>& sites) {
  const AddressSpace& user = processes_.space_at(thread, sample.origin.time);
  const std::size_t start = sites.size();
  bool is_whole = !sample.callchain || walk_chain(*sample.callchain, user, sites);
  if (!sample.user_registers.empty()) is_whole = unwind(sample, attributes, user, sites);
  if (user_chain) is_whole = walk_chain(*user_chain, user, sites);
  if (sample.is_32_bit) ++of_32_bit_processes_;
  if (sites.size() == start && sample.ip && (!sample.callchain || sample.is_32_bit))
    sites.push_back(site_at(space_for(mode, user), *sample.ip));
  if (is_whole && !sample.is_32_bit) return;
  if (!truncated_) truncated_ = site_named(std::string(truncated_name));
  sites.push_back(*truncated_);
}

bool StackWalker::walk_chain(std::string_view chain, const AddressSpace& user, std::vector<SiteId>& sites) {
  const AddressSpace* space = &user;
  const std::size_t start = sites.size();
  // All but the first address of a context are return addresses.
  bool follows_call = false;
  for (ByteCursor in(chain, "a call chain", 0); !in.rest().empty();) {
    const std::uint64_t address = in.u64();
    if (address < first_context) [[likely]] {
      sites.push_back(site_at(*space, address, std::exchange(follows_call, true)));
      continue;
    }
    if (address == deferred_user_context) break;
    space = &space_for(address == kernel_context ? CpuMode::kernel
                       : address == user_context ? CpuMode::user
                                                 : CpuMode::unknown,
                       user);
    follows_call = false;
  }
  if (sites.size() - start != usual_max_stack) return true;
  ++at_max_stack_;
  return false;
}

bool StackWalker::unwind(const SampleFields& sample, const Attributes& attributes, const AddressSpace& space,
                         std::vector<SiteId>& sites) {
  const Architecture& architecture = *architecture_of(attributes);
  MachineState state = machine_state(attributes, architecture, sample.user_registers, sample.user_stack);
  sites.push_back(site_at(space, state.program_counter));
  // Each frame but the innermost takes a word of the stack, which ends the loop on a damaged one.
  UnwindStep step = UnwindStep::lost;
  for (std::size_t left = sample.user_stack.size() / 8 + 2; left > 0; --left) {
    const UnwindRule* const rule = rule_for(sites.back(), architecture);
    step = rule != nullptr ? rule->step(state, architecture) : step_by_frame_pointer(state, architecture);
    if (step != UnwindStep::caller && step != UnwindStep::interrupted) break;
    const SiteId caller = site_at(space, state.program_counter - (step == UnwindStep::caller ? 1 : 0));
    if (const Module::Kind kind = unwindings_[index_of(caller)].module->kind;
        kind == Module::Kind::none || kind == Module::Kind::data)
      break;
    sites.push_back(caller);
  }
  if (step == UnwindStep::outermost) return true;
  ++(step == UnwindStep::beyond_the_copy && sample.is_user_stack_cut ? dumps_too_small_ : not_unwound_);
  return false;
}

const UnwindRule* StackWalker::rule_for(SiteId site, const Architecture& architecture) {
  Unwinding& known = unwindings_[index_of(site)];
  if (known.rule) return *known.rule;
  auto table = tables_.find(known.module);
  const bool has_file = known.module->kind == Module::Kind::file || known.module->kind == Module::Kind::vdso;
  if (!has_file) return known.rule.emplace(nullptr);
  if (table == tables_.end())
    table = tables_.try_emplace(known.module, finder_.find(*known.module), architecture).first;
  const auto address = table->second.files().address_of(known.offset, known.mapping_offset);
  return known.rule.emplace(address ? table->second.rule_at(*address) : nullptr);
}

SiteId StackWalker::find_site(const AddressSpace& space, std::uint64_t address, bool follows_call) {
  const Mapping* mapping = space.find(address);
  if (mapping == nullptr && &space == &processes_.kernel()) {
    const Mapping* const image = processes_.kernel_image();
    // Its code for booting and its tables follow what perf calls its text. Modules are far from that.
    constexpr std::uint64_t most_after_text = 1 << 25;
    if (image != nullptr && address >= image->end && address - image->end < most_after_text) mapping = image;
  }
  if (mapping == nullptr) return number({{&nowhere_}});
  // These have one name for all their addresses.
  const Module::Kind kind = mapping->module->kind;
  if (kind == Module::Kind::data || kind == Module::Kind::generated) return number({{mapping->module}});
  return number({*mapping, address, follows_call});
}

SiteId StackWalker::number(const Site& site) {
  const auto [entry, is_new] = numbers_.try_emplace(
      {site.mapping.module, site.offset(), site.follows_call ? 1U : 0U}, id_at<SiteId>(numbers_.size()));
  if (is_new) {
    limits_.stacks.check(numbers_.size());
    unwindings_.push_back({site.mapping.module, site.offset(), site.mapping.file_offset});
    new_sites_.push_back(site);
  }
  return entry->second;
}

SiteId StackWalker::site_named(std::string name) {
  return number({{&named_.emplace_back(Module{.kind = Module::Kind::generated, .symbol = std::move(name)})}});
}

void StackWalker::tally(Batch& out) const {
  for (const auto& [kind, count] : {std::pair(counter("perf.at_kernel_max_stack"), at_max_stack_),
                                    std::pair(counter("perf.dump_too_small"), dumps_too_small_),
                                    std::pair(counter("perf.not_unwound"), not_unwound_),
                                    std::pair(counter("perf.32_bit_dump"), of_32_bit_processes_)}) {
    if (count > 0) out.tally({kind}, count);
  }
}

}  // namespace stackpipe::perf_data
