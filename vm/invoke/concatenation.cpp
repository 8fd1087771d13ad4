// String concatenation, by the helpers behind the library's own: measure every piece, then fill one array backwards.
#include "runtime/records/names.h"
#include "vm/bytecode/instruction.h"
#include "vm/invoke/shortcuts.h"
#include "vm/library/jdk.h"

namespace demi {
namespace {

constexpr char kArgumentMark = '\1';
constexpr char kConstantMark = '\2';
// The library's limit.
constexpr int kMaxSlots = 200;
// The helpers keep a length in the low half of a long, and this in the high half once a character is not Latin-1.
constexpr int64_t kUtf16 = int64_t{1} << 32;

struct Helpers {
  KnownMethod& mix;
  KnownMethod& prepend;
  KnownMethod& prepend_two;
};

Helpers helpers_for(Type piece) {
  auto& helper = jdk::string_concat_helper;
  switch (piece) {
    case Type::kBoolean: return {helper.mix_boolean, helper.prepend_boolean, helper.prepend_two_boolean};
    case Type::kChar: return {helper.mix_char, helper.prepend_char, helper.prepend_two_char};
    case Type::kInt: return {helper.mix_int, helper.prepend_int, helper.prepend_two_int};
    case Type::kLong: return {helper.mix_long, helper.prepend_long, helper.prepend_two_long};
    default: return {helper.mix_string, helper.prepend_string, helper.prepend_two_string};
  }
}

}  // namespace

void Concatenation::add_text(std::string_view text) { pieces_.back().text += text; }

// The call of toString() is the site's own, so that it has its own profile.
void Concatenation::convert_to_string(std::string_view descriptor) {
  Type type = type_of_letter(descriptor[0]);
  if (type != Type::kRef) return out_.call(type == Type::kFloat ? jdk::string.of_float : jdk::string.of_double);
  if (descriptor != jdk::kStringDescriptor) {
    out_.op(Opcode::kDup);
    out_.skip_if(Opcode::kIfnull, [&] { out_.call(jdk::object.to_string); });
  }
  out_.op(Opcode::kDup);
  out_.skip_if(Opcode::kIfnonnull, [&] {
    out_.op(Opcode::kPop);
    out_.push("null");
  });
}

void Concatenation::add_value(std::string_view descriptor) {
  Type type = type_of_letter(descriptor[0]);
  if (type == Type::kByte || type == Type::kShort) type = Type::kInt;
  if (type == Type::kRef || type == Type::kFloat || type == Type::kDouble) {
    convert_to_string(descriptor);
    type = Type::kRef;
  }
  out_.store(type, free_slot_);
  pieces_.push_back({type, free_slot_, {}});
  free_slot_ += slot_count(type);
}

int64_t Concatenation::measure_text() const {
  constexpr uint8_t kFirstLeadBeyondLatin1 = 0xC4;
  int64_t measure = 0;
  for (const Piece& piece : pieces_) {
    for (char each : piece.text) {
      auto byte = static_cast<uint8_t>(each);
      if ((byte & 0xC0) != 0x80) ++measure;
      if (byte >= kFirstLeadBeyondLatin1) measure |= kUtf16;
    }
  }
  return measure;
}

void Concatenation::fill_singly(int array) {
  for (auto piece = pieces_.rbegin(); piece != pieces_.rend(); ++piece) {
    if (!piece->text.empty()) {
      out_.load(Type::kRef, array);
      out_.push(piece->text);
      out_.call(helpers_for(Type::kRef).prepend);
    }
    if (piece->type == Type::kVoid) break;
    out_.load(Type::kRef, array);
    out_.load(piece->type, piece->slot);
    out_.call(helpers_for(piece->type).prepend);
  }
}

// Each value goes with the text before it.
void Concatenation::fill_in_pairs(int array) {
  if (!pieces_.back().text.empty()) {
    out_.load(Type::kRef, array);
    out_.push(pieces_.back().text);
    out_.push("");
    out_.call(helpers_for(Type::kRef).prepend_two);
  }
  for (size_t index = pieces_.size() - 1; index > 0; --index) {
    out_.load(Type::kRef, array);
    out_.load(pieces_[index].type, pieces_[index].slot);
    out_.push(pieces_[index - 1].text);
    out_.call(helpers_for(pieces_[index].type).prepend_two);
  }
}

void Concatenation::finish() {
  out_.push(measure_text());
  for (const Piece& piece : pieces_) {
    if (piece.type == Type::kVoid) continue;
    out_.load(piece.type, piece.slot);
    out_.call(helpers_for(piece.type).mix);
  }
  int array = free_slot_;
  out_.op(Opcode::kDup2);
  out_.call(jdk::string_concat_helper.new_array);
  out_.store(Type::kRef, array);
  jdk::string_concat_helper.prepend_string.exists() ? fill_singly(array) : fill_in_pairs(array);
  out_.store(Type::kLong, array + 1);
  out_.load(Type::kRef, array);
  out_.load(Type::kLong, array + 1);
  out_.call(jdk::string_concat_helper.new_string);
  out_.return_value(Type::kRef);
}

Shortcut link_concatenation(Thread& thread, const DynamicSite& site, bool has_recipe) {
  int slots = parameter_slots(site.descriptor);
  if (result_descriptor(site.descriptor) != jdk::kStringDescriptor || slots > kMaxSlots) return {};
  if (has_recipe ? !site.has_argument(0, Tag::kString) : site.arguments.size() != 0) return {};
  std::vector<std::string_view> parameters;
  for_each_parameter(site.descriptor, [&](Type /*type*/, std::string_view type) { parameters.push_back(type); });
  std::string recipe = has_recipe ? std::string(site.text(0)) : std::string(parameters.size(), kArgumentMark);

  ClassWriter out(std::string(site.host.name) + "$$Concat");
  Concatenation concatenation(out, slots);
  size_t parameter = 0;
  int slot = 0;
  int constant = has_recipe ? 1 : 0;
  size_t text_bytes = recipe.size();
  for (char mark : recipe) {
    if (mark == kArgumentMark) {
      if (parameter == parameters.size()) return {};
      Type type = type_of_letter(parameters[parameter][0]);
      out.load(type, std::exchange(slot, slot + slot_count(type)));
      concatenation.add_value(parameters[parameter++]);
    } else if (mark == kConstantMark) {
      if (!site.has_argument(constant, Tag::kString)) return {};
      text_bytes += site.text(constant).size();
      concatenation.add_text(site.text(constant++));
    } else {
      concatenation.add_text({&mark, 1});
    }
  }
  if (parameter != parameters.size() || constant != site.arguments.size() || text_bytes > UINT16_MAX) return {};
  concatenation.finish();
  out.end_method(kAccStatic, "concat", site.descriptor, Concatenation::kMaxStack);
  Class* klass = out.define(thread, site.host);
  return {klass != nullptr ? klass->methods.data() : nullptr};
}

}  // namespace demi
