// A dispatch strategy decides how compiled code makes a call that depends on its receiver. To add one, put a file in
// strategies/ that defines a subclass and one object of it: see docs/experiments.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "jit/options.h"
#include "vm/linker/call_target.h"

namespace demi::jit {

class StubWriter;

// What is known of a call when it is compiled.
struct CallSite {
  struct Receiver {
    Class* klass;
    Method* selected;
    // Of all the calls seen here.
    double share;
  };
  const CallTarget& target;
  Tier tier;
  // The receiver's class, if the compiler has proved it.
  Class* exact_class;
  // From the profile, the most frequent first. Their shares add up to less than 1 if it has overflowed.
  std::vector<Receiver> receivers;
  // How often the call runs for each entry of the compiled method.
  double frequency;
  // False once a guess that no other class would come has failed here too often.
  bool may_speculate;
};

struct DispatchPlan {
  // Class tests in the caller, in this order. Each that passes is followed by a direct call, or by the inlined method.
  std::vector<CallSite::Receiver> tests;
  // What happens if none passes.
  enum Fallback : uint8_t { kLookup, kTable, kCache, kDeoptimize } fallback;
  std::string reason;
};

// What an inline cache holds: its classes, and whether any other class takes the table instead of missing.
struct CacheContents {
  std::vector<Class*> classes;
  bool ends_in_table = false;

  auto operator<=>(const CacheContents&) const = default;  // NOLINT(modernize-use-nullptr)
};

// A call that its stub could not finish. One that selects no method throws, and the strategy hears nothing of it.
struct Miss {
  const CallTarget& target;
  Class& klass;
  Method& selected;
};

// What a call asks of its receiver, as an address. With a class it determines the method.
inline const void* selector_of(const CallTarget& target) {
  return target.selector != nullptr ? static_cast<const void*>(target.selector) : target.method;
}

class Strategy {
 public:
  std::string_view name() const { return name_; }
  std::string_view description() const { return description_; }
  std::string_view forms() const { return forms_; }

  // On any thread.
  virtual DispatchPlan plan(const CallSite& site, const Options& options) const = 0;
  // Whether the compiler may lean on profiled classes elsewhere too, as at casts.
  virtual bool follows_profile() const { return false; }

  // These two are for a plan with kCache, and run on one thread at a time. A site's first call misses, with an empty
  // cache. on_miss() then changes the cache, or the strategy's own tables, and says what it did.
  virtual std::string on_miss(CacheContents& /*cache*/, const Miss& /*miss*/, const Options& /*options*/) const {
    return {};
  }
  // Writes the stub that the site calls from then on; by default, a test for each class in turn. The code must depend
  // only on the cache and on the writer's target, for sites that agree in those share it. See backend/stub_writer.h.
  virtual void emit(StubWriter& code, const CacheContents& cache) const;

  // Null if none has that name.
  static const Strategy* named(std::string_view name);
  // By name.
  static std::vector<const Strategy*> all();

 protected:
  // `description` is a line of --help. `forms` lists, with spaces between, what its calls may be compiled as: "guarded"
  // with tests in the caller, "lookup", "vtable", "interface", or its own name for a cache. The lab refuses to time any
  // other form, unless the list is empty.
  Strategy(std::string_view name, std::string_view description, std::string_view forms = {}) noexcept;
  ~Strategy() = default;

 private:
  std::string_view name_, description_, forms_;
  const Strategy* next_;
};

// By --dispatch and --dispatch-at.
const Strategy& strategy_at(const Method& method, int bci, const Options& options);

}  // namespace demi::jit
