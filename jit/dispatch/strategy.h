// A dispatch strategy decides how compiled code makes a call that depends on its receiver. To add one, put a file in
// strategies/ that defines a subclass and one object of it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "jit/options.h"
#include "vm/linker/call_target.h"

namespace demi::jit {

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

// What an inline cache holds: its classes, oldest first, and whether any other class takes the table instead of
// missing.
struct CacheContents {
  std::vector<Class*> classes;
  bool ends_in_table = false;
};

class Strategy {
 public:
  std::string_view name() const { return name_; }
  virtual DispatchPlan plan(const CallSite& site, const Options& options) const = 0;
  // For a plan with kCache, whose cache starts empty: changes it after a miss, and says why.
  virtual std::string on_miss(CacheContents& /*cache*/, Class& /*missed*/, const Options& /*options*/) const {
    return {};
  }
  // Whether the compiler may lean on profiled classes elsewhere too, as at casts.
  virtual bool follows_profile() const { return false; }

  // Null if none has that name.
  static const Strategy* named(std::string_view name);
  static std::vector<std::string_view> all_names();

 protected:
  explicit Strategy(std::string_view name) noexcept;
  ~Strategy() = default;

 private:
  std::string_view name_;
  const Strategy* next_;
};

// By --dispatch and --dispatch-at.
const Strategy& strategy_at(const Method& method, int bci, const Options& options);

}  // namespace demi::jit
