// HotSpot's tables. A virtual call takes the vtable. An interface call searches the list of the class's interfaces from
// its start, and then indexes that interface's methods. HotSpot fills these tables when it links a class; here a miss
// does, so only classes that receive such calls have them.
#include <algorithm>
#include <atomic>

#include "jit/backend/stub_writer.h"

namespace demi::jit {
namespace {

// A class has one for each interface that it implements, and then one that is null.
struct Row {
  Low<Class> interface;
  // Parallel to the interface's own.
  Low<Low<Method>> methods;
};

constinit PerClass<Row> itables;

size_t index_of(const Method& method) { return &method - method.holder->methods.data(); }

Row* itable_of(const Class& klass) {
  if (Row* known = itables.get(klass)) return known;
  Row* first =
      make_records_for<Row>(klass, std::ranges::count_if(klass.hashed_supers, &Class::is_interface) + 1).data();
  for (Row* row = first; Class * super : klass.hashed_supers) {
    if (super->is_interface()) *row++ = {super, make_records_for<Low<Method>>(klass, super->methods.size()).data()};
  }
  itables.set(klass, *first);
  return first;
}

// Moves `row` on to that of the interface. A class that has none misses, and the call throws.
void search(StubWriter& code, x86::Gpd row, const Class& interface) {
  Label next = code.newLabel(), found = code.newLabel();
  x86::Mem current = code.field(row, offsetof(Row, interface));
  code.cmp(current, code.id_of(interface));
  code.je(found);
  code.bind(next);
  code.cmp(current, 0);
  code.je(code.otherwise);
  code.add(row, sizeof(Row));
  code.cmp(current, code.id_of(interface));
  code.jne(next);
  code.bind(found);
}

class Itable final : public Strategy {
 public:
  Itable() noexcept
      : Strategy("itable", "the vtable, or a search of the class's interfaces, as in HotSpot",
                 "vtable itable interface") {}

  DispatchPlan plan(const CallSite& site, const Options& /*options*/) const override {
    const Selector* selector = site.target.selector;
    if (selector == nullptr || !selector->named->is_interface())
      return {{}, DispatchPlan::kTable, "a call through a class takes the table"};
    return {{}, DispatchPlan::kCache, "the class's interfaces are searched"};
  }

  std::string on_miss(CacheContents& /*cache*/, const Miss& miss, const Options& /*options*/) const override {
    const Method& declared = *miss.target.selector->method;
    Row* row = itable_of(miss.klass);
    while (row->interface != declared.holder) ++row;
    std::atomic_ref(row->methods.get()[index_of(declared)]).store(&miss.selected);
    return "its itable gets the method";
  }

  void emit(StubWriter& code, const CacheContents& /*cache*/) const override {
    constexpr auto kRow = StubWriter::kA, kOther = StubWriter::kB;
    const Selector& selector = *code.target.selector;
    code.load(kRow, itables, kOther);
    code.test(kRow, kRow);
    code.je(code.otherwise);
    // The receiver must implement the interface that the call names, which may only inherit the method.
    if (selector.named != selector.method->holder) {
      code.mov(kOther, kRow);
      search(code, kOther, *selector.named);
    }
    search(code, kRow, *selector.method->holder);
    code.mov(kRow, code.field(kRow, offsetof(Row, methods)));
    code.mov(kRow, code.field(kRow, index_of(*selector.method) * sizeof(Low<Method>)));
    code.test(kRow, kRow);
    code.je(code.otherwise);
    code.jump_to_method(kRow);
  }
};

const Itable kItable;

}  // namespace
}  // namespace demi::jit
