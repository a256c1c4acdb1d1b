#include "readers/perf/data/stack_walker.hpp"

#include "readers/shared/counters.hpp"

namespace stackpipe::perf_data {
namespace {

// Values from here up are context markers: they say whether kernel or user addresses follow.
constexpr auto first_context = static_cast<std::uint64_t>(-4095);
constexpr auto kernel_context = static_cast<std::uint64_t>(-128);
constexpr auto user_context = static_cast<std::uint64_t>(-512);
constexpr auto deferred_user_context = static_cast<std::uint64_t>(-640);

constexpr std::size_t usual_max_stack = 127;

/// AArch64 signs a return address in the bits that addresses do not use, and kernels differ in how many those
/// are.
std::uint64_t without_signature(std::uint64_t address, const AddressSpace& space) {
  for (const unsigned width : {52, 48, 47, 42, 39, 36}) {
    const std::uint64_t plain = address & ((std::uint64_t{1} << width) - 1);
    if (space.find(plain - 1) != nullptr) return plain;
  }
  return address;
}

/// The address of generated code in the ELF file that is made to hold its unwind table.
constexpr std::uint64_t start_of_generated_code = 0x1000;

ModuleFiles files_of_generated_code(const Module& module, const Architecture& architecture) {
  ModuleFiles files;
  files.program = ElfFile::from_parts(
      architecture.elf_machine,
      {{".eh_frame", module.unwind_table, start_of_generated_code + (module.size + 7) / 8 * 8}});
  return files;
}

bool is_code(const Module& module) {
  return module.kind != Module::Kind::none && module.kind != Module::Kind::data;
}

}  // namespace

std::optional<std::uint64_t> deferred_cookie(std::string_view chain) {
  if (chain.size() < 16) return std::nullopt;
  ByteCursor in(chain.substr(chain.size() - 16), "", 0);
  return in.u64() == deferred_user_context ? std::optional(in.u64()) : std::nullopt;
}

const AddressSpace& StackWalker::space_for(CpuMode mode, const AddressSpace& user) const {
  return mode == CpuMode::kernel ? processes_.kernel() : mode == CpuMode::user ? user : no_space_;
}

void StackWalker::walk(const SampleFields& sample, CpuMode mode, Thread& thread,
                       std::optional<std::string_view> user_chain, std::vector<SiteId>& sites) {
  const Event& event = header_.events[sample.origin.event];
  const AddressSpace& user = processes_.space_at(thread, sample.origin.time);
  if (sample.ip && is_missing_from_chain(sample, mode, event.attributes))
    sites.push_back(site_at(space_for(mode, user), *sample.ip));
  user_leaf_.reset();
  bool is_whole = !sample.callchain || walk_chain(*sample.callchain, event, user, sites);
  if (!sample.user_registers.empty() && !event.has_link_register)
    is_whole = unwind(sample, event.attributes, user, sites);
  if (user_chain) is_whole = walk_chain(*user_chain, event, user, sites);
  if (!sample.user_registers.empty() && event.has_link_register)
    add_caller_of_leaf(link_register_of(event.attributes, sample.user_registers), user, sites);
  if (sample.is_32_bit) ++of_32_bit_processes_;
  if (is_whole && !sample.is_32_bit) return;
  if (!truncated_) truncated_ = site_named(std::string(truncated_name));
  sites.push_back(*truncated_);
}

/// Whether neither the call chain nor the stack dump starts at the sampled address.
bool StackWalker::is_missing_from_chain(const SampleFields& sample, CpuMode mode,
                                        const Attributes& attributes) const {
  if (mode == CpuMode::user && attributes.has(user_stack_field) && !sample.user_registers.empty())
    return false;
  if (!sample.callchain) return true;
  if (!header_.simpleperf.is_present)
    return attributes.has(mode == CpuMode::kernel ? excludes_kernel_chain : excludes_user_chain);
  // simpleperf puts the stacks that it has unwound into the chains.
  for (ByteCursor in(*sample.callchain, "", 0); !in.rest().empty();) {
    if (const std::uint64_t address = in.u64(); address < first_context) return address != sample.ip;
  }
  return true;
}

bool StackWalker::walk_chain(std::string_view chain, const Event& event, const AddressSpace& user,
                             std::vector<SiteId>& sites) {
  const AddressSpace* space = &user;
  const std::size_t start = sites.size();
  // All but the first address of a context are return addresses, which simpleperf has already moved into
  // their calls.
  const bool has_return_addresses = !header_.simpleperf.is_present;
  bool follows_call = false;
  for (ByteCursor in(chain, "a call chain", 0); !in.rest().empty();) {
    const std::uint64_t address = in.u64();
    if (address < first_context) [[likely]] {
      sites.push_back(site_at(*space, address, std::exchange(follows_call, has_return_addresses)));
      continue;
    }
    if (address == deferred_user_context) break;
    if (address == user_context && !user_leaf_) user_leaf_ = sites.size();
    space = &space_for(address == kernel_context ? CpuMode::kernel
                       : address == user_context ? CpuMode::user
                                                 : CpuMode::unknown,
                       user);
    follows_call = false;
  }
  const std::size_t limit = event.attributes.max_stack != 0 ? event.attributes.max_stack : usual_max_stack;
  if (sites.size() - start != limit) return true;
  ++at_max_stack_[limit];
  return false;
}

/// On AArch64, a function that calls no other makes no frame, so the chain goes on with its caller's caller.
void StackWalker::add_caller_of_leaf(std::uint64_t link_register, const AddressSpace& space,
                                     std::vector<SiteId>& sites) {
  if (!user_leaf_ || *user_leaf_ >= sites.size()) return;
  const std::size_t next = *user_leaf_ + 1;
  const SiteId caller = site_at(space, without_signature(link_register, space), true);
  if (next < sites.size() && sites[next] == caller) return;
  const Unwinding& leaf = unwinding_of(sites[next - 1], aarch64_architecture);
  const Unwinding& target = unwindings_[index_of(caller)];
  const auto function_of = [&](const Unwinding& site) {
    const auto [table, address] = place_in_table(site, aarch64_architecture);
    return address ? table->function_at(*address) : "";
  };
  // Once a function has made a call, the register points into that function itself.
  const bool is_caller = leaf.rule != nullptr
                             ? leaf.rule->keeps_return_address_in_register()
                             : target.module != leaf.module || function_of(target) != function_of(leaf);
  if (is_caller && is_code(*target.module))
    sites.insert(sites.begin() + static_cast<std::ptrdiff_t>(next), caller);
}

bool StackWalker::unwind(const SampleFields& sample, const Attributes& attributes, const AddressSpace& space,
                         std::vector<SiteId>& sites) {
  const Architecture* const architecture = architecture_of(attributes);
  if (architecture == nullptr) {
    ++not_unwound_;
    return false;
  }
  MachineState state = machine_state(attributes, *architecture, sample.user_registers, sample.user_stack);
  sites.push_back(site_at(space, state.program_counter));
  // Each frame but the innermost takes a word of the stack, which ends the loop on a damaged one.
  UnwindStep step = UnwindStep::lost;
  for (std::size_t left = sample.user_stack.size() / 8 + 2; left > 0; --left) {
    const Unwinding& known = unwinding_of(sites.back(), *architecture);
    step = known.end               ? *known.end
           : known.rule != nullptr ? known.rule->step(state, *architecture)
                                   : step_by_frame_pointer(state, *architecture);
    if (step != UnwindStep::caller && step != UnwindStep::interrupted) break;
    if (architecture == &aarch64_architecture)
      state.program_counter = without_signature(state.program_counter, space);
    const SiteId caller = site_at(space, state.program_counter, step == UnwindStep::caller);
    if (!is_code(*unwindings_[index_of(caller)].module)) break;
    sites.push_back(caller);
  }
  if (step == UnwindStep::outermost) return true;
  ++(step == UnwindStep::beyond_the_copy && sample.is_user_stack_cut ? dumps_too_small_ : not_unwound_);
  return false;
}

std::pair<UnwindTable*, std::optional<std::uint64_t>> StackWalker::place_in_table(
    const Unwinding& site, const Architecture& architecture) {
  const Module& module = *site.module;
  const bool has_file = module.kind == Module::Kind::file || module.kind == Module::Kind::vdso;
  if (!has_file && module.unwind_table.empty()) return {};
  auto table = tables_.find(&module);
  if (table == tables_.end())
    table = tables_
                .try_emplace(&module,
                             has_file ? finder_.find(module) : files_of_generated_code(module, architecture),
                             architecture)
                .first;
  return {&table->second, has_file ? table->second.files().address_of(site.offset, site.mapping_offset)
                                   : start_of_generated_code + site.offset};
}

const StackWalker::Unwinding& StackWalker::unwinding_of(SiteId site, const Architecture& architecture) {
  Unwinding& known = unwindings_[index_of(site)];
  if (std::exchange(known.is_looked_up, true)) return known;
  const auto [table, address] = place_in_table(known, architecture);
  if (address) {
    known.rule = table->rule_at(*address);
    known.end = table->end_of_stack_at(*address);
  }
  // Without the file, the code may well have a rule and no frame pointer, and following that would skip
  // callers. JIT compilers keep frame pointers, also where their code is in a memory file.
  if (table != nullptr && known.rule == nullptr && !table->files().program &&
      !known.module->path.starts_with("/memfd:"))
    known.end = UnwindStep::lost;
  return known;
}

SiteId StackWalker::find_site(const AddressSpace& space, std::uint64_t address, bool follows_call) {
  const Mapping* mapping = space.find(address - (follows_call ? 1 : 0));
  if (mapping == nullptr && &space == &processes_.kernel()) {
    const Mapping* const image = processes_.kernel_image();
    // The kernel's boot code and tables lie just past the range that perf records. Modules lie far from it.
    constexpr std::uint64_t most_after_text = 1 << 25;
    if (image != nullptr && address >= image->end && address - image->end < most_after_text) mapping = image;
  }
  if (mapping == nullptr) return number({{&nowhere_}});
  // Modules of these kinds have one name for all their addresses.
  const Module& module = *mapping->module;
  if (module.kind == Module::Kind::data ||
      (module.kind == Module::Kind::generated && module.unwind_table.empty()))
    return number({{&module}});
  return number({*mapping, address, follows_call});
}

SiteId StackWalker::number(const Site& site) {
  const auto [entry, is_new] = numbers_.try_emplace(
      {site.mapping.module, site.offset(), site.follows_call ? 1U : 0U}, id_at<SiteId>(numbers_.size()));
  if (is_new) {
    limits_.stacks.check(numbers_.size());
    unwindings_.push_back(
        {site.mapping.module, site.offset() - (site.follows_call ? 1 : 0), site.mapping.file_offset});
    new_sites_.push_back(site);
  }
  return entry->second;
}

SiteId StackWalker::site_named(std::string name) {
  return number({{&named_.emplace_back(Module{.kind = Module::Kind::generated, .symbol = std::move(name)})}});
}

void StackWalker::tally(Batch& out) const {
  for (const auto& [limit, count] : at_max_stack_)
    out.tally({counter("perf.at_kernel_max_stack"), std::to_string(limit)}, count);
  for (const auto& [kind, count] : {std::pair(counter("perf.dump_too_small"), dumps_too_small_),
                                    std::pair(counter("perf.not_unwound"), not_unwound_),
                                    std::pair(counter("perf.32_bit_dump"), of_32_bit_processes_)}) {
    if (count > 0) out.tally({kind}, count);
  }
}

}  // namespace stackpipe::perf_data
