// explain and vtable on bridges, default methods, lambdas and the library's types.
#include <gmock/gmock.h>

#include <stdexcept>

#include "tests/support/java.h"
#include "tools/lab/results/results.h"

namespace demi::lab {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

// As a program it prints the method that does the work of each call in main.
const char* const kSource = R"(
import java.util.*;
import java.util.function.*;
interface Greeter { default void hi() { Main.ran(); } String name(); }
interface Loud extends Greeter { default void hi() { Main.ran(); } }
interface Mute extends Greeter { void hi(); }
interface Louder extends Greeter, Loud {}
interface Sink<T> { void take(T it); }
interface TextSink extends Sink<String> { void take(String it); }
interface Marked { default void mark() { Main.ran(); } }
interface Fuse { int LIT = Main.exit(); default void burn() {} void light(); }
interface Unmade { void never(); }
class Animal implements Comparable<Animal> {
  Animal copy() { Main.ran(); return this; }
  public int compareTo(Animal other) { Main.ran(); return 0; }
}
class Dog extends Animal { Dog copy() { Main.ran(); return this; } }
class Pup extends Dog { public int compareTo(Animal other) { Main.ran(); return 1; } }
class Plain { public String get() { Main.ran(); return ""; } public void size() {} public void size(int i) {} }
public class Main extends Plain implements Supplier<String> {
  static void ran() {
    StackTraceElement frame = new Throwable().getStackTrace()[1];
    System.out.println(frame.getClassName() + "." + frame.getMethodName());
  }
  static int exit() { System.exit(9); return 0; }
  static void eat(String text) { ran(); }
  public static void main(String[] args) {
    for (Animal each : List.of(new Animal(), new Dog(), new Pup())) each.copy();
    for (Comparable<Animal> each : List.of(new Animal(), new Dog(), new Pup())) each.compareTo(null);
    Supplier<String> supplier = new Main();
    supplier.get();
    TextSink byReference = Main::eat;
    Sink<String> sink = byReference;
    sink.take("");
    Shout loud = (Shout & Marked) () -> "";
    loud.hi();
    ((Marked) loud).mark();
  }
  interface Shout extends Loud {}
  static void overloads(Animal animal, Main main, java.nio.file.Path path) {
    animal.compareTo(animal);
    path.compareTo(path);
    main.size();
  }
  static void library(Deque<String> given, Unmade unmade) {
    List<String> list = new ArrayList<>(Arrays.asList("a"));
    list.iterator().hasNext();
    Map.of(1, 2).containsKey(1);
    Comparator.comparing(String::length).compare("", "");
    given.pop();
    unmade.never();
    Fuse fuse = () -> {};
    fuse.light();
  }
})";

std::string lab(const Words& arguments) {
  host::Outcome outcome =
      test::run({Words{test::built("demi-lab")} + arguments + Words{"-cp", test::compile_java(kSource)}});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

report::Call call_of(const std::string& caller, const std::string& callee, int skipped = 0) {
  static const auto explanation = std::get<Explanation>(parse_result(lab({"explain", "--format=json", "Main"})).body);
  for (const report::Call& call : explanation.calls) {
    if (call.method == caller && call.named_method == callee && call.bound_by != "bootstrap" && skipped-- == 0)
      return call;
  }
  throw std::runtime_error(caller + " does not call " + callee);
}

Words receivers_of(const report::Call& call) {
  Words classes;
  for (const report::Lookup& lookup : call.receivers) classes.push_back(lookup.klass);
  return classes;
}

TEST(Explain, NamesTheMethodThatJavaRunsBehindEachBridgeAndLambda) {
  std::string explained;
  for (const char* callee : {"copy", "compareTo", "get", "take", "hi", "mark"}) {
    for (const report::Lookup& lookup : call_of("main", callee).receivers) {
      if (lookup.klass.starts_with("java.")) continue;
      explained += lookup.forwards.empty() ? lookup.owner + "." + callee
                                           : lookup.forwards.back().klass + "." + lookup.forwards.back().name;
      explained += "\n";
    }
  }
  EXPECT_EQ(explained, test::run_main_on_java(kSource).out);
  EXPECT_THAT(explained, HasSubstr("Plain.get\nMain.eat\nLoud.hi\nMarked.mark\n"));
}

TEST(Explain, SaysWhatIsABridgeOrALambda) {
  std::string text = lab({"explain", "Main.main"});
  EXPECT_THAT(text, HasSubstr("looks in Pup, Dog; runs Dog.copy, a bridge to Dog Dog.copy()\n"));
  EXPECT_THAT(text, HasSubstr("looks in Main; runs Main.get, a bridge to String Plain.get()\n"));
  EXPECT_THAT(text, ContainsRegex("on lambda Main.java:" + std::to_string(test::line_of(kSource, "Main::eat")) +
                                  " .*void Main.eat\\(String\\)\n"));
  EXPECT_THAT(lab({"explain", "Animal"}), AllOf(HasSubstr("bridge compareTo @"), Not(HasSubstr("overload"))));
}

TEST(Explain, WhatABridgeOverridesIsNoOverload) {
  EXPECT_THAT(call_of("overloads", "compareTo").rivals, IsEmpty());
  EXPECT_THAT(call_of("overloads", "compareTo", 1).rivals, IsEmpty());
  // These bridges only make public what a public class inherits.
  EXPECT_THAT(call_of("overloads", "size").rivals, ElementsAre("(I)V"));
}

TEST(Explain, FindsTheLibrarysReceiversAndRunsNothing) {
  EXPECT_THAT(receivers_of(call_of("library", "iterator")),
              IsSupersetOf({"java.util.ArrayList", "java.util.Arrays$ArrayList"}));
  EXPECT_THAT(receivers_of(call_of("library", "hasNext")), Contains("java.util.ArrayList$Itr"));
  EXPECT_THAT(receivers_of(call_of("library", "containsKey")), Contains("java.util.ImmutableCollections$Map1"));
  EXPECT_THAT(receivers_of(call_of("library", "compare")), Contains("java.util.Comparator$$Lambda"));
  EXPECT_THAT(receivers_of(call_of("library", "pop")), Contains("java.util.ArrayDeque"));
  EXPECT_THAT(receivers_of(call_of("library", "light")), ElementsAre("Main$$Lambda"));
  EXPECT_THAT(lab({"explain", "Main.library"}), HasSubstr("nothing that the program has or gets is a Unmade"));
}

TEST(Vtable, TellsABridgeFromItsMethod) {
  EXPECT_THAT(lab({"vtable", "Pup"}),
              AllOf(ContainsRegex("Animal copy\\(\\) +Dog, a bridge to Dog Dog.copy\\(\\) +Dog +inherited"),
                    ContainsRegex("Dog copy\\(\\) +Dog +Dog +inherited"),
                    ContainsRegex("Comparable.compareTo\\(Object\\) +\\w+, a bridge to int Pup.compareTo")));
}

TEST(Vtable, AnInterfaceHasItsMostSpecificDefault) {
  auto owners = [](const char* name) {
    Words found;
    auto tables = std::get<ClassTables>(parse_result(lab({"vtable", "--format=json", name})).body);
    for (const report::InterfaceEntry& entry : tables.interface_table)
      found.push_back(entry.interface + "." + entry.name + " " + entry.owner);
    return found;
  };
  EXPECT_THAT(owners("Greeter"), ElementsAre("Greeter.hi Greeter", "Greeter.name "));
  EXPECT_THAT(owners("Louder"), ElementsAre("Greeter.hi Loud", "Greeter.name ", "Loud.hi Loud"));
  EXPECT_THAT(owners("Mute"), ElementsAre("Mute.hi ", "Greeter.hi ", "Greeter.name "));
}

}  // namespace
}  // namespace demi::lab
