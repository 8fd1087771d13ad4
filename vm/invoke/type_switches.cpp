// A switch on patterns. The method takes the selector and the number of a label, and returns that of the first label
// from there on that matches: -1 for null, and the count of labels if none does.
#include "runtime/records/names.h"
#include "vm/bytecode/instruction.h"
#include "vm/invoke/shortcuts.h"
#include "vm/invoke/upcalls.h"
#include "vm/library/jdk.h"
#include "vm/linker/resolution.h"

namespace demi {
namespace {

constexpr int kSelector = 0;
constexpr int kFirstLabel = 1;
// Their code fits a method.
constexpr int kMostLabels = 1000;

class SwitchWriter {
 public:
  SwitchWriter(Thread& thread, const DynamicSite& site)
      : thread_(thread), site_(site), out_(std::string(site.host.name) + "$$TypeSwitch") {}

  Shortcut link() {
    int count = site_.arguments.size();
    Signature type = load_signature(thread_, site_.host, site_.descriptor);
    if (type.result == nullptr || type.result->type != Type::kInt || type.parameters.size() != 2 ||
        type.parameters[kSelector]->is_primitive() || type.parameters[kFirstLabel]->type != Type::kInt ||
        count > kMostLabels) {
      return {};
    }
    out_.load(Type::kInt, kFirstLabel);
    out_.push(count + 1);
    out_.call(jdk::objects.check_index);
    out_.op(Opcode::kPop);
    out_.load(Type::kRef, kSelector);
    out_.skip_if(Opcode::kIfnonnull, [&] { answer(-1); });
    bool is_usual = true;
    for (int label = 0; is_usual && label < count; ++label) {
      out_.load(Type::kInt, kFirstLabel);
      out_.push(label);
      out_.skip_if(Opcode::kIfIcmpgt, [&] { is_usual = try_label(label); });
    }
    if (!is_usual) return {};
    answer(count);
    out_.end_method(kAccStatic, "typeSwitch", site_.descriptor, 2);
    Class* klass = out_.define(thread_, site_.host);
    return {klass != nullptr ? klass->methods.data() : nullptr};
  }

 private:
  void answer(int32_t label) {
    out_.push(label);
    out_.return_value(Type::kInt);
  }

  template <typename Write>
  void if_instance(Class& klass, Write write) {
    out_.load(Type::kRef, kSelector);
    out_.op(Opcode::kInstanceof, &klass);
    out_.skip_if(Opcode::kIfeq, write);
  }

  // False for an enum's constant or a primitive type, which are dynamic constants.
  bool try_label(int label) {
    int index = site_.arguments[label];
    if (site_.has_argument(label, Tag::kClass)) {
      Class* klass = resolve_class(thread_, site_.user(), index);
      if (klass != nullptr) if_instance(*klass, [&] { answer(label); });
      return klass != nullptr;
    }
    if (site_.has_argument(label, Tag::kString)) {
      out_.push(site_.text(label));
      out_.load(Type::kRef, kSelector);
      out_.call(jdk::object.equals);
      out_.skip_if(Opcode::kIfeq, [&] { answer(label); });
      return true;
    }
    if (!site_.has_argument(label, Tag::kInteger)) return false;
    for (KnownMethod* value : {&jdk::number.int_value, &jdk::boxed_char.unbox}) {
      Class& box = value->holder().get();
      if_instance(box, [&] {
        out_.load(Type::kRef, kSelector);
        out_.op(Opcode::kCheckcast, &box);
        out_.call(*value);
        out_.push(static_cast<int32_t>(site_.pool.bits32(index)));
        out_.skip_if(Opcode::kIfIcmpne, [&] { answer(label); });
      });
    }
    return true;
  }

  Thread& thread_;
  const DynamicSite& site_;
  ClassWriter out_;
};

}  // namespace

Shortcut link_type_switch(Thread& thread, const DynamicSite& site) { return SwitchWriter(thread, site).link(); }

}  // namespace demi
