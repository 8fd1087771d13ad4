// The pipeline, from top to bottom.
#include "jit/driver/compile.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "jit/backend/emit.h"
#include "jit/backend/stubs.h"
#include "jit/execution/code_cache.h"
#include "jit/execution/exits.h"
#include "jit/frontend/compilation.h"
#include "jit/ir/history.h"
#include "jit/observers.h"
#include "jit/passes/passes.h"
#include "jit/saved/saved_code.h"
#include "jit/saved/warm_start.h"
#include "runtime/base/clock.h"
#include "runtime/base/events.h"
#include "runtime/base/fatal.h"
#include "runtime/base/tunables.h"
#include "runtime/code/code_memory.h"
#include "runtime/code/entry_points.h"
#include "runtime/heap/width.h"
#include "runtime/threads/handles.h"
#include "runtime/threads/safepoint.h"
#include "vm/profile/site_counts.h"

namespace demi::jit {
namespace {

// DEMI_VERIFY_JIT gives an optimized build the debug build's checks.
bool is_verifying() {
  static const bool verifies = kDebugBuild || std::getenv("DEMI_VERIFY_JIT") != nullptr;
  return verifies;
}

void require(const Compilation& compilation, std::string_view phase, const std::string& error) {
  if (error.empty()) return;
  fatal(to_text(compilation.graph) + "\n" + std::string(phase) + " miscompiled " +
        compilation.request.method->java_name() + ": " + error);
}

// After each phase: checks the graph, and shows it to whoever watches. Showing must not check, for that names guards.
class Inspector {
 public:
  explicit Inspector(Compilation& compilation) : compilation_(compilation) {
    if (compilation.is_rehearsal) return;
    prints_ = prints_graphs_of != nullptr && prints_graphs_of(*compilation.request.method);
    if (keep_history != nullptr) writer_.emplace();
  }

  void after(std::string_view phase, Forms forms, bool has_changed) {
    Graph& graph = compilation_.graph;
    if (is_verifying()) require(compilation_, phase, check_graph(graph, forms));
    if (writer_) writer_->add_step(phase, graph, has_changed);
    if (!prints_) return;
    const Request& request = compilation_.request;
    std::string title = request.method->java_name() + " (" + std::string(name_of(request.tier)) + ")";
    std::fprintf(stderr, "== %s after %s\n%s\n", title.c_str(), std::string(phase).c_str(), to_text(graph).c_str());
  }

  void finish() {
    const Request& request = compilation_.request;
    if (writer_) keep_history(compilation_.id, *request.method, request.tier, std::move(writer_->history));
  }

 private:
  Compilation& compilation_;
  bool prints_ = false;
  std::optional<HistoryWriter> writer_;
};

void optimize(Compilation& compilation) {
  Inspector inspector(compilation);
  Forms forms = kAsBuilt;
  inspector.after("parsing", forms, true);
  bool has_changed = true;
  for (const Pass& pass : pipeline()) {
    bool is_disabled = !compilation.is_full() || !compilation.options.is_enabled(pass.name);
    if ((pass.use != Pass::kRequired && is_disabled) || (pass.use == Pass::kCleanUp && !has_changed)) continue;
    bool changed = run_pass(pass, compilation.graph, forms);
    has_changed = pass.use != Pass::kCleanUp && (has_changed || changed);
    inspector.after(pass.name, forms, changed);
  }
  inspector.finish();
}

// It touches no object, so the world may stop without waiting for it.
std::optional<Emitted> generate(Compilation& compilation) {
  Blocked blocked(compilation.thread);
  optimize(compilation);
  order_parameters(compilation.graph);
  Liveness liveness(compilation.graph);
  Allocation allocation = allocate_registers(compilation.graph, liveness, compilation.options);
  if (is_verifying()) require(compilation, "register allocation", check_allocation(compilation.graph, allocation));
  if (allocation.frame_words > tunables::max_frame_words) {
    compilation.refusal = "its frame is too large";
    return std::nullopt;
  }
  Emitted emitted;
  Code& code = *emitted.code;
  code.method = compilation.request.method;
  code.compilation = compilation.id;
  code.tier = compilation.request.tier;
  code.loop_bci = compilation.request.loop_bci;
  code.is_wide = compilation.graph.is_wide;
  code.assumptions = std::move(compilation.assumptions);
  code.belongings = std::move(compilation.belongings);
  if (!emit_code(compilation.graph, liveness, allocation, compilation.options, emitted)) return std::nullopt;
  code.plain_size = code.size;
  return emitted;
}

std::optional<Emitted> build_and_generate(Compilation& compilation) {
  compilation.graph.is_wide = has_wide_references();
  compilation.belongings.epoch = code_epoch();
  build_graph(compilation);
  return compilation.refusal.empty() ? generate(compilation) : std::nullopt;
}

// See Compilation::is_rehearsal.
std::optional<Emitted> generate_with_counts(Compilation& compilation) {
  Compilation rehearsal{compilation.thread, compilation.options, compilation.request, compilation.id,
                        compilation.optimized_size_of};
  rehearsal.is_rehearsal = true;
  std::optional<Emitted> plain = build_and_generate(rehearsal);
  compilation.refusal = rehearsal.refusal;
  if (!plain) return std::nullopt;
  free_code(kMethodCode, plain->code->begin, plain->code->size);
  compilation.rehearsed_sizes = std::move(rehearsal.rehearsed_sizes);
  std::optional<Emitted> emitted = build_and_generate(compilation);
  if (emitted) {
    emitted->code->plain_size = plain->code->size;
    emitted->code->hot_size = plain->code->hot_size;
  }
  return emitted;
}

uint32_t optimized_size_of(const Method& method) {
  const auto* code = static_cast<const Code*>(method.compiled.load());
  return code != nullptr && code->tier == Tier::kFull ? code->hot_size : 0;
}

// While the code cache is full.
std::atomic<int> requests_to_skip = 0;

std::atomic<int64_t> total_ns = 0;

}  // namespace

void prepare_for_code() {
  [[maybe_unused]] static const bool kIsPrepared = (generate_stubs(run_exit), start_using_entries(), true);
}

Verdict compile(Thread& thread, const Options& options, const Request& request) {
  // Frames may go on in outdated bytecode, but nothing calls it.
  if (request.method->successor != nullptr && request.loop_bci == kMethodEntry) return Verdict::kNever;
  if (requests_to_skip > 0 && --requests_to_skip > 0) return Verdict::kNotNow;
  int64_t start = monotonic_ns();
  HandleScope scope(thread);
  Compilation compilation{thread, options, request, next_compilation_id(), optimized_size_of};
  compilation.premises = Premises(wants_code_saved());
  compilation.belongings.rely_on(thread, *request.method->holder);
  auto refuse = [&](const std::string& reason) {
    if (is_wanted(EventKind::kRefused))
      emit({EventKind::kRefused,
            request.method,
            request.loop_bci,
            compilation.id,
            name_of(request.tier),
            {},
            reason,
            monotonic_ns() - start});
  };

  std::optional<Emitted> emitted = counting_sites ? generate_with_counts(compilation) : build_and_generate(compilation);
  total_ns += monotonic_ns() - start;
  if (!compilation.refusal.empty()) {
    refuse(compilation.refusal);
    return Verdict::kNever;
  }
  bool is_cache_full = !emitted;
  std::string packed = emitted ? pack_code(compilation.graph, compilation.premises, *emitted) : "";
  const Code* code = emitted ? install(std::move(*emitted)) : nullptr;
  if (code != nullptr) {
    announce(*code, request.reason, monotonic_ns() - start);
    if (!packed.empty()) save_code(thread, request, packed, monotonic_ns() - start);
  } else if (is_cache_full) {
    requests_to_skip = tunables::tries_when_full;
    refuse("the code cache is full");
  }
  reclaim_code(thread, is_cache_full);
  return code != nullptr ? Verdict::kInstalled : Verdict::kNotNow;
}

int64_t compilation_time_ns() { return total_ns; }

}  // namespace demi::jit
