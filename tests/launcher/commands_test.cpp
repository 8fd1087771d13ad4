// Compile commands, and the flags that programs read or manage the VM by.
#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/support/java.h"

namespace demi::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// Prints the bytes that each case allocates for a call once it is compiled, and their sum of results.
const char* const kCases = R"(
import java.lang.management.ManagementFactory;
import java.util.function.IntUnaryOperator;
public class Main {
  static class Box { int value; }
  static int calls;
  static Box box(int value) { Box box = new Box(); box.value = value; return box; }
  static int open(Box box) { return box.value; }
  static void drop(Box box, long wide, double real) {}
  static void count(Box box) { calls++; }
  static int rarely(Box box) { return box.value + box.value * box.value / (box.value | 1) - (box.value ^ 5) * (box.value + 3) + box.value % 7; }
  public static void main(String[] args) {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    IntUnaryOperator[] cases = {
      i -> open(box(i)),
      i -> { drop(box(i), 3L * i, i / 2.0); return i; },
      i -> { count(box(i)); return i; },
      i -> rarely(box(i)) * 0 + i };
    long sum = 0;
    for (var one : cases) {
      for (int i = 0; i < 20_000; i++) one.applyAsInt(i);
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 100_000; i++) sum += one.applyAsInt(i);
      System.out.print(Math.round((threads.getCurrentThreadAllocatedBytes() - before) / 1.6e6) * 16 + " ");
    }
    System.out.print(sum == 4 * 4_999_950_000L && calls == 120_000);
  }
})";

std::string bytes_under(const Words& flags) {
  Outcome outcome = run_main(kCases, Words{"--jit-sync", "-XX:CompileCommand=quiet"} + flags);
  EXPECT_EQ(outcome.err, "");
  return outcome.out;
}

TEST(CompileCommands, DecideWhatIsInlinedAndWhatIsKept) {
  EXPECT_EQ(bytes_under({}), "0 0 0 0 true");
  // A method that does something is no blackhole.
  EXPECT_EQ(bytes_under({"-XX:CompileCommand=dontinline,Main::open", "-XX:CompileCommand=blackhole,Main.drop",
                         "-XX:CompileCommand=blackhole,Main.count"}),
            "16 16 0 0 true");
  Words timid{"--inline-hot-bytes=1", "--inline-warm-bytes=1", "--inline-trivial-bytes=20"};
  EXPECT_EQ(bytes_under(timid), "0 0 0 16 true");
  EXPECT_EQ(bytes_under(timid + Words{"-XX:CompileCommand=inline,*.rare*"}), "0 0 0 0 true");
}

TEST(CompileCommands, ComeFromAFileInEachForm) {
  host::TemporaryFolder folder;
  host::write_file(folder / "commands",
                   "# comment\n\nDontInline Main open (LMain$Box;)\r\ndontinline,*ai*::*ro*\ndontinline,Main.count(I)\n"
                   "dontinline,Main.rarely\ndontinline,Main.rarely,false\n");
  EXPECT_EQ(bytes_under({"-XX:CompileCommandFile=" + folder / "commands"}), "16 16 0 0 true");
}

TEST(CompileCommands, KeepMethodsInTheInterpreter) {
  EXPECT_EQ(bytes_under({"-XX:CompileCommand=exclude,Main.open"}), "16 0 0 0 true");
  EXPECT_EQ(bytes_under({"-XX:CompileCommand=compileonly,Main.lambda$main$1"}), "16 0 16 16 true");
}

TEST(CompileCommands, AreEchoedOrIgnoredAloud) {
  Words flags{"-XX:+UnlockExperimentalVMOptions", "-XX:CompileCommand=blackhole,a.b.C::m", "-version"};
  EXPECT_EQ(run_demi(flags).out, "CompileCommand: blackhole a/b/C.m bool blackhole = true\n");
  for (std::string command : {"print,Main.open", "exclude", "exclude,open", "exclude,M*n.open"}) {
    Outcome outcome = run_demi({"-XX:CompileCommand=" + command, "--version"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, Not(HasSubstr("CompileCommand")));
    EXPECT_THAT(outcome.err, HasSubstr("ignoring HotSpot's -XX:CompileCommand=" + command));
  }
  EXPECT_THAT(run_demi({"-XX:CompileCommandFile=/absent", "--version"}).err, HasSubstr("cannot read"));
}

TEST(CompileCommands, AreReadAsEditorsSaveThem) {
  host::TemporaryFolder folder;
  auto run_with = [&](const std::string& flag, const std::string& text) {
    host::write_file(folder / "file", text);
    return run_demi({flag + folder / "file", "--version"});
  };
  const std::string kMark = "\xEF\xBB\xBF", kFlag = "-XX:CompileCommandFile=";
  auto has_both = HasSubstr("exclude A.m bool exclude = true\nCompileCommand: inline B.n bool inline = true\n");
  EXPECT_THAT(run_with(kFlag, kMark + "exclude,A.m\r\ninline,B.n").out, has_both);
  EXPECT_THAT(run_with(kFlag, "exclude,A.m\rinline,B.n\r").out, has_both);
  EXPECT_THAT(
      run_with("-XX:VMOptionsFile=", kMark + "-XX:CompileCommand=exclude,A.m\r\n-XX:CompileCommand=inline,B.n").out,
      has_both);
  Outcome wide = run_with(kFlag, std::string("\xFF\xFE#\0", 4));
  EXPECT_EQ(wide.status, 1);
  EXPECT_THAT(wide.err, HasSubstr("save it as UTF-8"));
}

TEST(Management, TellsOfFlagsAsJavaDoes) {
  const char* source = R"(
    import java.lang.management.ManagementFactory;
    public class Main {
      public static void main(String[] args) {
        var bean = ManagementFactory.getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class);
        for (String name : "UseCompressedOops UseCompressedClassPointers ObjectAlignmentInBytes UseZGC Unheard".split(" ")) {
          try {
            System.out.println(bean.getVMOption(name).getValue());
            bean.setVMOption(name, "1");
          } catch (IllegalArgumentException e) {
            System.out.println(e.getMessage());
          }
        }
        for (String name : "MaxHeapSize ThreadStackSize MaxDirectMemorySize DisableExplicitGC ClassUnloading".split(" ")) {
          System.out.println(bean.getVMOption(name));
        }
        bean.getDiagnosticOptions().forEach(option -> bean.getVMOption(option.getName()));
      }
    })";
  Words flags{"-Xmx64m", "-Xss2m", "-XX:MaxDirectMemorySize=5m", "-XX:+DisableExplicitGC"};
  Outcome ours = run_main(source, flags);
  EXPECT_EQ(ours.out, run_main_on_java(source, flags).out);
  EXPECT_EQ(ours.status, 0) << ours.err;
}

// While the socket is bound the system gives the port to nobody else, yet a server that reuses addresses can have it.
int reserve_port(int socket) {
  int yes = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  sockaddr_in address{.sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
  socklen_t size = sizeof address;
  auto* plain = reinterpret_cast<sockaddr*>(&address);
  EXPECT_TRUE(bind(socket, plain, size) == 0 && getsockname(socket, plain, &size) == 0);
  return ntohs(address.sin_port);
}

TEST(Management, AnswersARemoteClient) {
  const char* source = R"(
    import javax.management.*;
    import javax.management.remote.*;
    public class Main {
      public static void main(String[] args) throws Exception {
        String url = "service:jmx:rmi:///jndi/rmi://127.0.0.1:" + System.getProperty("com.sun.management.jmxremote.port") + "/jmxrmi";
        try (var link = JMXConnectorFactory.connect(new JMXServiceURL(url))) {
          System.out.print(link.getMBeanServerConnection().getAttribute(new ObjectName("java.lang:type=Runtime"), "VmVendor"));
        }
      }
    })";
  int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string remote = "-Dcom.sun.management.jmxremote.";
  Words flags{remote + "port=" + std::to_string(reserve_port(holder)), remote + "host=127.0.0.1", remote + "ssl=false",
              "-Djava.rmi.server.hostname=127.0.0.1"};
  Outcome open = run_main(source, flags + Words{remote + "authenticate=false"});
  EXPECT_EQ(open.out, "Demitasse") << open.err;
  EXPECT_EQ(open.status, 0);
  Outcome locked = run_main(source, flags + Words{remote + "password.file=/absent"});
  EXPECT_THAT(locked.err, HasSubstr("Password file not found"));
  EXPECT_EQ(locked.status, 1);
  close(holder);
}

}  // namespace
}  // namespace demi::test
