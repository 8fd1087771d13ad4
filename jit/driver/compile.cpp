// The pipeline, from top to bottom.
#include "jit/driver/compile.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "jit/backend/emit.h"
#include "jit/execution/code_cache.h"
#include "jit/execution/perf_map.h"
#include "jit/frontend/compilation.h"
#include "jit/passes/passes.h"
#include "runtime/base/clock.h"
#include "runtime/base/events.h"
#include "runtime/base/fatal.h"
#include "runtime/base/tunables.h"
#include "runtime/threads/handles.h"
#include "runtime/threads/safepoint.h"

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

// The class may be named with or without its package.
bool is_printed(const Compilation& compilation) {
  const std::string& wanted = compilation.options.print_ir;
  return !wanted.empty() && ("." + compilation.request.method->java_name()).ends_with("." + wanted);
}

void inspect(Compilation& compilation, std::string_view phase, Forms forms) {
  bool prints = is_printed(compilation);
  if (prints || is_verifying()) require(compilation, phase, check_graph(compilation.graph, forms));
  if (prints) {
    std::string title =
        compilation.request.method->java_name() + " (" + std::string(name_of(compilation.request.tier)) + ")";
    std::fprintf(stderr, "== %s after %s\n%s\n", title.c_str(), std::string(phase).c_str(),
                 to_text(compilation.graph).c_str());
  }
}

void optimize(Compilation& compilation) {
  Forms forms = kAsBuilt;
  inspect(compilation, "parsing", forms);
  bool has_changed = true;
  for (const Pass& pass : pipeline()) {
    bool is_disabled = !compilation.is_full() || !compilation.options.is_enabled(pass.name);
    if ((pass.use != Pass::kRequired && is_disabled) || (pass.use == Pass::kCleanUp && !has_changed)) continue;
    bool changed = run_pass(pass, compilation.graph, forms);
    has_changed = pass.use != Pass::kCleanUp && (has_changed || changed);
    inspect(compilation, pass.name, forms);
  }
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
  Emitted emitted{std::make_unique<Code>(), {}, {}, {}};
  Code& code = *emitted.code;
  code.method = compilation.request.method;
  code.compilation = compilation.id;
  code.tier = compilation.request.tier;
  code.loop_bci = compilation.request.loop_bci;
  code.assumptions = std::move(compilation.assumptions);
  code.belongings = std::move(compilation.belongings);
  if (!emit_code(compilation.graph, liveness, allocation, compilation.options, emitted)) return std::nullopt;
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

Verdict compile(Thread& thread, const Options& options, const Request& request) {
  if (requests_to_skip > 0 && --requests_to_skip > 0) return Verdict::kNotNow;
  static std::atomic<uint32_t> count = 0;
  int64_t start = monotonic_ns();
  HandleScope scope(thread);
  Compilation compilation{thread, options, request, ++count, optimized_size_of};
  compilation.belongings.rely_on(thread, *request.method->holder);
  auto report = [&](EventKind kind, const std::string& reason) {
    if (is_wanted(kind))
      emit({kind,
            request.method,
            request.loop_bci,
            compilation.id,
            name_of(request.tier),
            {},
            reason,
            monotonic_ns() - start});
  };

  build_graph(compilation);
  std::optional<Emitted> emitted = compilation.refusal.empty() ? generate(compilation) : std::nullopt;
  total_ns += monotonic_ns() - start;
  if (!compilation.refusal.empty()) {
    report(EventKind::kRefused, compilation.refusal);
    return Verdict::kNever;
  }
  bool is_cache_full = !emitted;
  const Code* code = emitted ? install(std::move(*emitted)) : nullptr;
  if (code != nullptr) {
    if (options.perf_map) add_to_perf_map(code->begin, code->size, title_of(*code));
    report(EventKind::kCompiled, request.reason + "; " + std::to_string(code->size) + " bytes");
  } else if (is_cache_full) {
    requests_to_skip = tunables::tries_when_full;
    report(EventKind::kRefused, "the code cache is full");
  }
  reclaim_code(thread, is_cache_full);
  return code != nullptr ? Verdict::kInstalled : Verdict::kNotNow;
}

int64_t compilation_time_ns() { return total_ns; }

}  // namespace demi::jit
