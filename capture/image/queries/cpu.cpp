#include "capture/image/queries/cpu.h"

#include "typesys/support/text.h"

#include <cpuid.h>

// glibc's header is written for C.
#define _Bool bool // NOLINT(*-reserved-*)
#include <sys/platform/x86.h>

#include <cstdlib>

namespace invivo {
namespace {

struct Feature {
  const char *name;
  unsigned index;
  /// Code uses the feature only together with this one.
  unsigned prerequisite;
};

#define FEATURE(name, prerequisite)                                            \
  Feature { #name, x86_cpu_##name, x86_cpu_##prerequisite }

// Instructions that libraries choose at run time. glibc's view is the one that
// counts, so GLIBC_TUNABLES can narrow it.
constexpr std::array features = {
    FEATURE(SSE3, SSE2),
    FEATURE(SSSE3, SSE2),
    FEATURE(SSE4_1, SSE2),
    FEATURE(SSE4_2, SSE2),
    FEATURE(POPCNT, SSE2),
    FEATURE(AES, SSE4_2),
    FEATURE(PCLMULQDQ, SSE4_2),
    FEATURE(SHA, SSE4_2),
    FEATURE(GFNI, SSE4_2),
    FEATURE(AVX, SSE2),
    FEATURE(AVX2, AVX),
    FEATURE(FMA, AVX),
    FEATURE(FMA4, AVX),
    FEATURE(F16C, AVX),
    FEATURE(BMI1, SSE2),
    FEATURE(BMI2, SSE2),
    FEATURE(ADX, BMI2),
    FEATURE(LZCNT, SSE2),
    FEATURE(MOVBE, SSE2),
    FEATURE(RTM, SSE2),
    FEATURE(XSAVEC, SSE2),
    FEATURE(VAES, AVX),
    FEATURE(VPCLMULQDQ, AVX),
    FEATURE(AVX512F, AVX),
    FEATURE(AVX512VL, AVX512F),
    FEATURE(AVX512BW, AVX512F),
    FEATURE(AVX512DQ, AVX512F),
    FEATURE(AVX512CD, AVX512F),
    FEATURE(AVX512_VBMI, AVX512F),
    FEATURE(AVX512_VBMI2, AVX512F),
    FEATURE(AVX512_IFMA, AVX512F),
    FEATURE(AVX512_VNNI, AVX512F),
};

/// The loader saves the vector registers, which are components 2 to 7.
std::uint32_t xsaveSize() {
  constexpr unsigned xsaveLeaf = 0xd;
  unsigned total = 512 + 64;
  for (unsigned component = 2; component <= 7; ++component) {
    unsigned size = 0;
    unsigned unused = 0;
    __get_cpuid_count(xsaveLeaf, component, &size, &unused, &unused, &unused);
    total += size;
  }
  return total;
}

} // namespace

CpuRequirements currentCpu() {
  CpuRequirements cpu;
  for (const Feature &feature : features)
    if (x86_cpu_active(feature.index) && x86_cpu_active(feature.prerequisite))
      cpu.features.emplace_back(feature.name);
  const char *bindNow = std::getenv("LD_BIND_NOW");
  cpu.xsaveSize = bindNow && *bindNow ? 0 : xsaveSize();
  return cpu;
}

void keepToBaseline(std::map<std::string, std::string> &environment) {
  if (const char *inherited = std::getenv("GLIBC_TUNABLES"))
    environment.try_emplace("GLIBC_TUNABLES", inherited);
  // The last setting counts, and glibc passes over names that it does not use.
  std::string &tunables = environment["GLIBC_TUNABLES"];
  tunables += tunables.empty() ? "" : ":";
  tunables += "glibc.cpu.hwcaps=-AVX_Fast_Unaligned_Load";
  for (const Feature &feature : features)
    tunables += fmt::format(",-{}", feature.name);
  // Lazy binding saves as many registers as the first processor had.
  environment["LD_BIND_NOW"] = "1";
}

Result<> checkCpu(const Image &image) {
  const CpuRequirements &needed = image.info.cpu;
  const CpuRequirements here = currentCpu();
  std::vector<std::string> missing = needed.features;
  std::erase_if(missing, [&](const std::string &name) {
    return std::ranges::count(here.features, name) > 0;
  });
  if (!missing.empty())
    return fail(
        "'{}' was captured on a CPU with features that this one lacks "
        "({}); capture again on this machine, or anywhere with --portable",
        image.path.string(), joined(missing));
  if (needed.xsaveSize != 0 && needed.xsaveSize < xsaveSize())
    return fail("'{}' was captured on a CPU with less register state than this "
                "one, which its lazy binding cannot save; capture again on "
                "this machine, or there with --portable",
                image.path.string());
  return {};
}

} // namespace invivo
