// Container limits, read from made-up control group folders.
#include "runtime/base/machine.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace demi {
namespace {

class Container : public testing::Test {
 public:
  ~Container() override {
    std::error_code ignored;
    std::filesystem::remove_all(mount, ignored);
  }

  void write(const std::string& path, const std::string& text) const {
    std::filesystem::path file = mount + path;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << text << "\n";
  }

  std::string mount = testing::TempDir() + "cgroup-" + std::to_string(getpid());
};

TEST_F(Container, TheTightestAncestorCountsInVersion2) {
  write("/pod/memory.max", "268435456");
  write("/pod/cpu.max", "max 100000");
  write("/pod/app/memory.max", "max");
  write("/pod/app/cpu.max", "150000 100000");
  ContainerLimits limits = read_container_limits("0::/pod/app\n", mount);
  EXPECT_EQ(limits.memory, 268435456);
  EXPECT_EQ(limits.processors, 2);
}

TEST_F(Container, AGroupMayBeMountedAsTheRootInVersion1) {
  write("/memory/memory.limit_in_bytes", "536870912");
  write("/cpu/cpu.cfs_quota_us", "50000");
  write("/cpu/cpu.cfs_period_us", "100000");
  ContainerLimits limits = read_container_limits("5:cpuset:/\n4:memory:/docker/a\n3:cpu,cpuacct:/docker/a\n", mount);
  EXPECT_EQ(limits.memory, 536870912);
  EXPECT_EQ(limits.processors, 1);
}

TEST_F(Container, NoLimitAndNonsenseLimitNothing) {
  write("/cpu/cpu.cfs_quota_us", "-1");
  write("/memory.max", "plenty");
  write("/cpu.max", "5 0");
  ContainerLimits limits = read_container_limits("1:cpu:/\n0::/\nnonsense", mount);
  EXPECT_FALSE(limits.memory);
  EXPECT_FALSE(limits.processors);
}

}  // namespace
}  // namespace demi
