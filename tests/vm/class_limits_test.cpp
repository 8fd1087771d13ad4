// What defining classes costs in records, and how it ends at the limits.
#include <gtest/gtest.h>

#include "tests/support/vm.h"
#include "vm/linker/defining.h"
#include "vm/objects/exceptions.h"
#include "vm/upward.h"

namespace demi::test {
namespace {

std::string u2(size_t value) { return {static_cast<char>(value >> 8), static_cast<char>(value)}; }

// Pool entries `index` and the next.
std::string class_entries(int index, const std::string& name) {
  return "\x07" + u2(index + 1) + "\x01" + u2(name.size()) + name;
}

// A public type with no members.
Class* define(Loader& loader, const std::string& name, const std::string& parent, bool is_interface) {
  std::string pool = class_entries(1, name) + class_entries(3, parent) + class_entries(5, "java/lang/Object");
  std::string header = is_interface ? u2(kAccPublic | kAccInterface | kAccAbstract) + u2(1) + u2(5) + u2(1) + u2(3)
                                    : u2(kAccPublic) + u2(1) + u2(3) + u2(0);
  std::string file = "\xca\xfe\xba\xbe" + u2(0) + u2(61) + u2(7) + pool + header + u2(0) + u2(0) + u2(0);
  return define_class(booted_vm(), loader, {.bytes = {reinterpret_cast<const uint8_t*>(file.data()), file.size()}});
}

class Chain : public testing::TestWithParam<bool> {};

TEST_P(Chain, TakesMemoryInProportionToItsDepthUpToTheLimit) {
  Loader& loader = folder_loader("/");
  std::vector<Class*> chain{load_boot_class(GetParam() ? "java/lang/Runnable" : "java/lang/Object")};
  while (Class* next =
             define(loader, "Level" + std::to_string(chain.size()), std::string(chain.back()->name), GetParam())) {
    chain.push_back(next);
  }
  EXPECT_EQ(take_exception(booted_vm())->klass->name, "java/lang/LinkageError");
  ASSERT_GE(chain.size(), kMaxSupertypes);
  auto bytes_for = [&](size_t depth) { return low_address(chain[depth]) - low_address(chain[1]); };
  EXPECT_LT(bytes_for(4000), 11 * bytes_for(400));

  // A second subtype must not disturb the list that the first one extended.
  Class& sibling = *define(loader, "Sibling", "Level2000", GetParam());
  for (size_t depth = 0; depth < chain.size(); ++depth) {
    ASSERT_EQ(chain[2001]->is_subtype_of(*chain[depth]), depth <= 2001);
    ASSERT_EQ(sibling.is_subtype_of(*chain[depth]), depth <= 2000);
    ASSERT_FALSE(chain[depth]->is_subtype_of(sibling));
  }
}

INSTANTIATE_TEST_SUITE_P(ClassesAndInterfaces, Chain, testing::Bool());

TEST(FullRecords, RefuseTheNextClassButLetTheProgramGoOn) {
  Outcome outcome = run_main(R"(
    class Empty {}
    public class Main extends ClassLoader {
      public static void main(String[] args) throws Exception {
        byte[] empty = Main.class.getResourceAsStream("Empty.class").readAllBytes();
        // The last attribute, SourceFile, gets another name and 60,000 bytes.
        java.nio.ByteBuffer big = java.nio.ByteBuffer.allocate(empty.length + 60_000).put(empty);
        big.putChar(empty.length - 8, big.getChar(empty.length - 2)).putInt(empty.length - 6, 60_002);
        var kept = new java.util.ArrayList<Class<?>>();
        try {
          for (;;) kept.add(new Main().defineClass(null, big.array(), 0, big.capacity()));
        } catch (OutOfMemoryError e) {
          System.out.println(java.util.List.of(e.getMessage(), kept.size() > 7000, new java.util.BitSet()));
        }
        kept.clear();
        System.out.println(new Main().defineClass(null, big.array(), 0, big.capacity()));
      }
    })");
  EXPECT_EQ(outcome.out, "[Metaspace, true, {}]\nclass Empty\n") << outcome.err;
}

}  // namespace
}  // namespace demi::test
