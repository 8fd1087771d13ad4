// Feeds each parser, and then hands what it accepts to the code that trusts it.
#include "tests/fuzz/targets.h"

#include <algorithm>

#include "runtime/base/fatal.h"
#include "runtime/records/names.h"
#include "runtime/records/unicode.h"
#include "tests/support/vm.h"
#include "tools/lab/views/page.h"
#include "tools/lab/views/tables.h"
#include "tools/launcher/argument_text.h"
#include "tools/launcher/command_line.h"
#include "vm/bytecode/frame_analysis.h"
#include "vm/classfile/descriptors.h"
#include "vm/classfile/format_check.h"
#include "vm/classfile/parser.h"
#include "vm/linker/defining.h"
#include "vm/objects/exceptions.h"
#include "vm/upward.h"

namespace demi::test {
namespace {

Bytes bytes_of(std::string_view input) { return {reinterpret_cast<const uint8_t*>(input.data()), input.size()}; }

bool check_class_file(std::string_view input) { return !check_format(bytes_of(input), "Fuzzed"); }

bool read_descriptor(std::string_view input) {
  std::u16string units = to_utf16(input);
  DEMI_CHECK(is_modified_utf8(to_modified_utf8(units)) && to_utf16(to_modified_utf8(units)) == units);
  if (!is_modified_utf8(input)) return false;
  DEMI_CHECK(to_modified_utf8(units) == input);
  DEMI_CHECK(!is_field_name(input) || is_class_name(input));
  if (is_field_descriptor(input)) return !source_type(input).empty();
  if (!is_method_descriptor(input)) return false;
  for_each_parameter(input, [](Type, std::string_view parameter) { DEMI_CHECK(is_field_descriptor(parameter)); });
  for_each_class_name(input, [](std::string_view name) { DEMI_CHECK(is_class_name(name)); });
  return !source_parameters(input).empty() && !source_type(result_descriptor(input)).empty();
}

// One that sees only the JDK.
Loader& new_loader(Thread& thread, HandleScope& scope) {
  static constinit KnownClass loader_class{"java/security/SecureClassLoader"};
  static KnownMethod constructor{&loader_class, "<init>", "(Ljava/lang/ClassLoader;)V"};
  Handle loader = scope.keep(new_instance(thread, *loader_class.initialized(thread)));
  call_java(thread, constructor.get(), loader, scope.keep(nullptr));
  return Loader::of(loader.get());
}

bool verify_class_file(std::string_view input) {
  if (!check_class_file(input)) return false;
  Thread& thread = booted_vm();
  HandleScope scope(thread);
  Class* klass = define_class(thread, new_loader(thread, scope), {.bytes = bytes_of(input)});
  // What is inferred is libverify's work.
  bool is_verified = klass != nullptr && klass->major_version > kStackMapVersion && link_class(thread, *klass);
  take_exception(thread);
  for (Method& method : is_verified ? klass->methods : std::span<Method>()) {
    if (!method.bytecode.empty()) FrameAnalysis::of(method);
    DEMI_CHECK(method.line_at(0) >= -1);
  }
  return is_verified;
}

bool parse_arguments(std::string_view input) {
  try {
    std::vector<std::string> arguments = split_argument_file(input);
    // These would make the launcher read the machine's files.
    std::erase_if(arguments, [](const std::string& word) {
      return word.find_first_of("@*") != std::string::npos || word.find("-XX:VMOptionsFile") != std::string::npos ||
             word.find("-XX:Flags") != std::string::npos;
    });
    parse_command_line(arguments);
    split_option_variable(input);
    return true;
  } catch (const UsageError&) {
    return false;
  }
}

bool show_result(std::string_view input) {
  try {
    lab::Result result = lab::parse_result(std::string(input));
    lab::View view = lab::view_of(result);
    lab::to_text(view.tables, false);
    lab::to_csv(view.records);
    return !lab::to_page({{"fuzzed", result}}).empty();
  } catch (const std::runtime_error&) {
    return false;
  }
}

constexpr FuzzTarget kTargets[] = {
    {"class_file", check_class_file}, {"descriptor", read_descriptor}, {"verifier", verify_class_file},
    {"arguments", parse_arguments},   {"result", show_result},
};

}  // namespace

std::span<const FuzzTarget> fuzz_targets() { return kTargets; }

}  // namespace demi::test
