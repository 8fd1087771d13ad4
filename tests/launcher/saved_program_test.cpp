// A program's own classes are saved, and it cannot tell: not when they change, and not by what is loaded when.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "tests/support/java.h"

namespace demi::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

const char* const kProgram = R"(package p;
import java.io.*;
import java.lang.invoke.MethodHandles;
import java.nio.file.*;
import java.util.*;
import java.util.jar.*;

public class Main {
  static final ClassLoader LOADER = Main.class.getClassLoader();

  public static void main(String[] args) throws Exception {
    if (args[0].equals("pack")) { pack(args); return; }
    for (String arg : args) {
      try { System.out.println(arg + ": " + use(arg)); }
      catch (LinkageError | SecurityException e) {
        System.out.println(arg + ": " + e + " " + Arrays.toString(e.getStackTrace()) + " " + e.getCause());
      }
    }
  }

  static Object use(String arg) throws Exception {
    switch (arg) {
      case "part": return Part.name();
      case "fields": return User.read();
      case "lambdas": return User.apply();
      case "late": return User.late();
      case "dog": return Keeper.call();
      case "order":
        String seen = loaded();
        Object nothing = null;
        seen += (nothing instanceof Part) + loaded();
        seen += new Part[0].length + loaded();
        Keeper.touch();
        return seen + loaded();
      case "origin":
        var source = Part.class.getProtectionDomain().getCodeSource();
        Package own = Part.class.getPackage();
        return new File(source.getLocation().getPath()).getName() + " " + own.getImplementationVersion() + " "
            + own.isSealed() + " " + (Part.class.getSigners() != null) + " " + (Part[].class.getClassLoader() == LOADER)
            + " " + (Part.class.getModule() == LOADER.getUnnamedModule());
      case "module":
        String before = "" + ClassLoader.getPlatformClassLoader().getDefinedPackage("java.sql");
        return before + " " + java.sql.Date.valueOf("2020-02-03") + " " + java.sql.Time.class.getModule() + " "
            + java.sql.Time.class.getProtectionDomain().getCodeSource().getLocation();
      case "inject": return MethodHandles.lookup().defineClass(Files.readAllBytes(Path.of("new.class")));
      case "write": return Files.copy(Path.of("new.class"), Path.of("first/p/Base.class"));
      case "guard":
        System.setSecurityManager(new SecurityManager() {
          public void checkPermission(java.security.Permission permission) {}
          public void checkPackageAccess(String name) { if (name.equals("java.sql")) throw new SecurityException(name); }
        });
        return "set";
      case "hash": return new Object().hashCode();
      case "race":
        var failures = Collections.synchronizedList(new ArrayList<Throwable>());
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) {
          boolean asksLoader = i % 2 == 0;
          (threads[i] = new Thread(() -> {
            try { if (asksLoader) LOADER.loadClass("p.Derived"); User.read(); Keeper.call(); }
            catch (Throwable e) { failures.add(e); }
          })).start();
        }
        for (Thread thread : threads) thread.join();
        return failures;
      default:
        // Whether the library has searched for that class, and so taken a lock for its name.
        Class<?> type = Class.forName("jdk.internal.misc.Unsafe");
        Object unsafe = type.getMethod("getUnsafe").invoke(null);
        Object offset = type.getMethod("objectFieldOffset", Class.class, String.class)
            .invoke(unsafe, ClassLoader.class, "parallelLockMap");
        return ((Map<?, ?>) type.getMethod("getReference", Object.class, long.class).invoke(unsafe, LOADER, offset))
            .containsKey(arg);
    }
  }

  static String loaded() throws Exception {
    var find = ClassLoader.class.getDeclaredMethod("findLoadedClass", String.class);
    find.setAccessible(true);
    var names = new ArrayList<String>();
    for (String name : List.of("Part", "Keeper", "Animal", "Dog", "Base"))
      if (find.invoke(LOADER, "p." + name) != null) names.add(name);
    return names.toString();
  }

  // The jar, its manifest, and the folder with its files.
  static void pack(String[] args) throws Exception {
    var manifest = new Manifest(new ByteArrayInputStream(("Manifest-Version: 1.0\n" + args[2] + "\n").getBytes()));
    try (var out = new JarOutputStream(new FileOutputStream(args[1]), manifest); var files = Files.walk(Path.of(args[3]))) {
      out.setLevel(0);
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        out.putNextEntry(new JarEntry(Path.of(args[3]).relativize(file).toString()));
        Files.copy(file, out);
      }
    }
  }
}
class Part { static String name() { return "variant-0"; } }
class Base { /*long first = 1; int other() { return 0; }*/ int value = 2; int twice() { return 2 * value; } }
class Derived extends Base { int own = 3; int twice() { return super.twice() + own; } }
class User {
  static String read() { Base base = new Derived(); return base.value + " " + base.twice() + " " + new Base().twice(); }
  static String apply() {
    java.util.function.ToIntFunction<Base> twice = Base::twice;
    Class<?> type = twice.getClass();
    return twice.applyAsInt(new Derived()) + " " + new Pair(1, "b") + " " + type.isHidden() + " " + type.getNestHost()
        + " " + (type.getProtectionDomain() == User.class.getProtectionDomain());
  }
  static String late() { Runnable nothing = () -> {}; return nothing.getClass().getName().split("/")[0]; }
}
record Pair(int a, String b) {}
class Animal { String call() { return "..."; } }
class Dog extends Animal { String call() { return "woof"; } }
class Keeper {
  static void touch() {}
  static String call() { Animal animal = new Dog(); return animal.call(); }
})";

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

// Base has another layout, and a Dog is no Animal.
std::string changed_class(const std::string& name) {
  std::string source = replaced(replaced(kProgram, "/*", ""), "*/ int value = 2", " int value = 20");
  source = replaced(replaced(source, "Dog extends Animal", "Dog"), "Animal animal", "Dog animal");
  return host::read_file(compile_java(replaced(source, "variant-0", "variant-1")) + "/p/" + name + ".class");
}

class SavedProgram : public testing::Test {
 protected:
  SavedProgram() {
    fs::copy(compile_java(kProgram), folder / "classes", fs::copy_options::recursive);
    host::make_folders(folder / "first/p");
  }

  Outcome demi(const Words& arguments) {
    Words flags{"--add-opens=java.base/java.lang=ALL-UNNAMED", "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED"};
    return run({Words{built("demi")} + flags + arguments, "", {"XDG_CACHE_HOME=" + cache.path()}, folder.path()});
  }
  std::string output(const Words& uses, const Words& flags = {}) {
    Outcome outcome = demi(flags + Words{"-cp", class_path, "p.Main"} + uses);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }
  // One run may list, and the next save.
  void fill(const Words& uses = {"part", "fields", "dog", "origin"}) {
    for (int i = 0; i < 2; ++i) output(uses);
  }
  // What every one of three runs prints, and one with no cache.
  std::string always(const Words& uses, const Words& flags = {}) {
    std::string expected = output(uses, flags + Words{"--no-cache"});
    for (int i = 0; i < 3; ++i) EXPECT_EQ(output(uses, flags), expected) << "run " << i;
    return expected;
  }
  // A file that has changed within a tick of the clock is not relied on.
  static void let_clock_tick() { std::this_thread::sleep_for(std::chrono::milliseconds(12)); }
  void pack(const std::string& jar, const std::string& manifest = "", const std::string& contents = "classes") {
    Outcome outcome = demi({"--no-cache", "-cp", compile_java(kProgram), "p.Main", "pack", jar, manifest, contents});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    let_clock_tick();
  }
  void change(const std::string& name, const std::string& place = "classes") {
    host::make_folders(folder / place + "/p");
    host::write_file(folder / place + "/p/" + name + ".class", changed_class(name));
  }
  bool is_spared_the_search() { return output({"part", "p.Part"}).ends_with("p.Part: false\n"); }

  host::TemporaryFolder folder, cache;
  std::string class_path = "first:classes";
};

TEST_F(SavedProgram, LoadsEachClassWhereAColdRunWould) {
  pack("app.jar", "Implementation-Version: 4.2\nSealed: true");
  for (auto [path, origin] : {std::pair{"classes", "classes null false"}, {"first:app.jar", "app.jar 4.2 true"}}) {
    class_path = path;
    EXPECT_EQ(always({"order", "fields", "dog", "origin", "module"}),
              std::string("order: []false[]0[Part][Part, Keeper, Animal, Dog]\nfields: 2 7 4\ndog: woof\norigin: ") +
                  origin + " false true true\nmodule: null 2020-02-03 module java.sql jrt:/java.sql\n");
    EXPECT_TRUE(is_spared_the_search());
    EXPECT_THAT(output({"module", "java.sql.Time"}), HasSubstr("java.sql.Time: false"));
  }
}

TEST_F(SavedProgram, KeepsIdentityHashesAndLetsThreadsRace) {
  pack("app.jar");
  class_path = "app.jar";
  EXPECT_THAT(always({"fields", "dog", "hash", "race"}), HasSubstr("race: []"));
  for (int i = 0; i < 5; ++i) EXPECT_EQ(output({"race"}), "race: []\n");
}

TEST_F(SavedProgram, NoticesAClassThatChangesAppearsEarlierOrGoes) {
  fill();
  change("Base");
  EXPECT_EQ(always({"fields"}), "fields: 20 43 40\n");
  EXPECT_TRUE(is_spared_the_search());
  change("Dog", "first");
  EXPECT_THAT(always({"dog"}), HasSubstr("VerifyError"));
  fs::remove(folder / "classes/p/Base.class");
  EXPECT_THAT(always({"fields"}), HasSubstr("NoClassDefFoundError: p/Base"));
}

TEST_F(SavedProgram, NamesLambdasInTheOrderOfThisRunAndWritesThemAgainIfNeedBe) {
  fill({"lambdas", "late"});
  EXPECT_THAT(always({"late", "lambdas"}), HasSubstr("lambdas: 7 Pair[a=1, b=b] true class p.User true\n"));
  change("Base");
  EXPECT_THAT(always({"lambdas"}), HasSubstr("lambdas: 43 "));
}

TEST_F(SavedProgram, MakesWayForAClassThatTheRunItselfSupplies) {
  pack("app.jar");
  class_path = "first:app.jar";
  fill();
  host::write_file(folder / "new.class", changed_class("Base"));
  EXPECT_EQ(output({"inject", "fields"}), "inject: class p.Base\nfields: 20 43 40\n");
  EXPECT_EQ(output({"fields"}), "fields: 2 7 4\n");
  EXPECT_THAT(output({"part", "write", "fields"}), HasSubstr("fields: 20 43 40\n"));
}

TEST_F(SavedProgram, NoticesAJarThatIsRewrittenButKnowsACopy) {
  pack("app.jar");
  std::string jar = folder / "app.jar";
  class_path = "app.jar";
  fill();
  fs::copy(jar, folder / "copy.jar");
  fs::rename(folder / "copy.jar", jar);
  let_clock_tick();
  EXPECT_TRUE(is_spared_the_search());

  // Of the same size, in the same file.
  fs::file_time_type time = fs::last_write_time(jar);
  std::string part = folder / "classes/p/Part.class";
  host::write_file(part, replaced(host::read_file(part), "variant-0", "variant-2"));
  pack("app.jar");
  fs::last_write_time(jar, time);
  let_clock_tick();
  EXPECT_EQ(always({"part"}), "part: variant-2\n");
  EXPECT_TRUE(is_spared_the_search());
}

TEST_F(SavedProgram, FollowsManifests) {
  change("Part", "release/META-INF/versions/11");
  fs::copy(folder / "classes", folder / "release", fs::copy_options::recursive);
  pack("library.jar", "Multi-Release: true", "release");
  pack("app.jar", "Class-Path: patch.jar library.jar", "first");
  class_path = "app.jar";
  EXPECT_EQ(always({"part", "fields"}), "part: variant-1\nfields: 2 7 4\n");
  EXPECT_TRUE(is_spared_the_search());
  EXPECT_EQ(output({"part"}, {"-Djdk.util.jar.enableMultiRelease=false"}), "part: variant-0\n");
  change("Base", "patch");
  pack("patch.jar", "", "patch");
  EXPECT_EQ(always({"fields"}), "fields: 20 43 40\n");
  pack("patch.jar", "Sealed: true", "patch");
  EXPECT_THAT(always({"fields"}), HasSubstr("sealing violation"));
}

TEST_F(SavedProgram, LeavesSignersAndTheSecurityManagerToTheLibrary) {
  pack("app.jar");
  class_path = "app.jar";
  fill({"part", "module"});
  if (jdk_release() <= 21) {
    EXPECT_THAT(always({"guard", "module"}, {"-Djava.security.manager=allow"}), HasSubstr("SecurityException"));
  }
  EXPECT_THAT(always({"module"}, {"--limit-modules=java.base"}), HasSubstr("NoClassDefFoundError: java/sql/Date"));
  Words store{"-J-XX:TieredStopAtLevel=1", "-keystore", "keys", "-storepass", "secret"};
  for (const Words& command :
       {Words{jdk_tool("keytool"), "-genkeypair", "-keyalg", "EC", "-alias", "me", "-dname", "CN=me"} + store,
        Words{jdk_tool("jarsigner")} + store + Words{"app.jar", "me"}}) {
    ASSERT_EQ(run({command, "", {}, folder.path()}).status, 0);
  }
  let_clock_tick();
  EXPECT_EQ(always({"origin"}), "origin: app.jar null false true true true\n");
}

}  // namespace
}  // namespace demi::test
