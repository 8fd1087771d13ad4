// What --gc-stress checks after a collection.
#include <algorithm>
#include <string>

#include "runtime/base/fatal.h"
#include "runtime/heap/collector.h"

namespace demi {
namespace {

// As a class, a reference or a forwarding address, this lies in kNullRegion.
constexpr uint32_t kPoison = 0x00badbad;

class Checker final : public RootVisitor {
 public:
  Checker(Region old, Region survivors) : RootVisitor(kAll), old_(old), survivors_(survivors) {}

  void run() {
    visit_mirrors(*this);
    visit_strong_roots(*this);
    visit_weak_globals(*this);
    for (Region space : {old_, survivors_}) for_each_object(space, [&](Object* object) { check_fields(object); });
  }

  void visit(Ref& slot) override {
    if (slot != nullptr && !is_object(slot)) fail("a root or a static field", slot, "is no object");
  }

 private:
  bool is_object(Ref reference) const {
    uintptr_t address = reference.address();
    if (!old_.contains(address) && !survivors_.contains(address) && !kMirrorRegion.contains(address)) return false;
    Low<Class> klass = reference->klass;
    return address % kObjectAlignment == 0 && kRecordRegion.contains(klass.bits()) &&
           klass->super_index < klass->supers.size() && klass->is_subtype_of(*klass);
  }

  void check_fields(Object* object) {
    auto check = [&](Ref& slot) {
      if (slot == nullptr) return;
      bool lacks_card = is_young(slot) && !is_young(object) && !slot.is_remembered();
      if (is_object(slot) && !lacks_card) return;
      std::string offset = std::to_string(address_of(&slot) - address_of(object));
      fail("offset " + offset + " of a " + std::string(object->klass->name), slot,
           lacks_card ? "is young, on a clean card" : "is no object");
    };
    for_each_reference(object, *object->klass, check);
    if (object->klass->reference_kind != ReferenceKind::kNone) check(referent_of(object));
  }

  [[noreturn]] static void fail(const std::string& holder, Ref value, const char* fault) {
    fatal("heap check: " + holder + " holds " + std::to_string(value.address()) + ", which " + fault);
  }

  Region old_;
  Region survivors_;
};

}  // namespace

void check_heap(const OldSpace& old, Region survivors) { Checker(old.objects(), survivors).run(); }

void poison(Region region) { std::fill(at_address<uint32_t>(region.begin), at_address<uint32_t>(region.end), kPoison); }

}  // namespace demi
