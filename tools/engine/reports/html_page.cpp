// report.html: one file, with no script and nothing to fetch.
#include "tools/engine/reports/html.h"
#include "tools/model/formats/finding_files.h"
#include "typesys/support/text.h"
#include "typesys/support/version.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace invivo {
namespace {

constexpr const char *head = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none';style-src 'unsafe-inline'">
<style>
:root{color-scheme:light dark;--faint:#8882;--dim:light-dark(#59636e,#9aa4af);
--c:#3b82d6;--g:#1f9d55;--u:#e0654f}
body{font:15px/1.45 system-ui,sans-serif;max-width:68rem;margin:0 auto;padding:1rem 1.5rem 4rem}
h1{font-size:1.5rem;margin-bottom:.2rem}h2{font-size:1.15rem;margin-top:2.2rem}
code,pre{font:13px/1.4 ui-monospace,monospace;overflow-wrap:anywhere}
pre{overflow-x:auto;margin:.4rem 0 1rem;tab-size:8}
nav a{margin-right:1rem}.dim,th{color:var(--dim)}
.totals{display:flex;flex-wrap:wrap;gap:.6rem 2.5rem;margin:1.2rem 0}
.totals b{display:block;font-size:1.5rem}
table{border-collapse:collapse;width:100%}
td,th{text-align:left;vertical-align:top;padding:.3rem .8rem .3rem 0;border-bottom:1px solid var(--faint)}
th{font-weight:500}.n{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}
details details{margin-left:1.5rem}details{border-bottom:1px solid var(--faint)}summary{cursor:pointer;padding:.4rem 0}
summary:hover{background:var(--faint)}.report{background:var(--faint);padding:.8rem;white-space:pre-wrap}
.file summary,.heads{display:grid;grid-template-columns:1fr 5rem 5rem 5.5rem 14%;gap:.8rem;align-items:center}
.file code:before{content:"\25b8  "}.file[open] code:before{content:"\25be  "}
.bar{display:flex;height:.6rem}
.c{--tone:var(--c)}.g{--tone:var(--g)}.u{--tone:var(--u)}.bar i{background:var(--tone)}
.heads .n{border-bottom:3px solid var(--tone)}
.source{counter-reset:line}
.source span{display:block;width:max-content;min-width:100%;counter-increment:line;scroll-margin:30vh}
.source span[class]{background:color-mix(in srgb,var(--tone) 20%,transparent)}
.source span:before{content:counter(line) "   ";display:inline-block;width:9ch;text-align:right;color:var(--dim)}
.source .g:before{content:counter(line) " + "}.source .u:before{content:counter(line) " ! "}
:target{outline:2px solid;outline-offset:-2px}h2:target{outline:0}
svg{width:100%}svg text{fill:var(--dim);font-size:12px}svg path{fill:none}
.grid{stroke:var(--faint)}.base{stroke:var(--c);stroke-dasharray:5 4}.curve{stroke:var(--g);stroke-width:2}
</style>
)";

class Page {
public:
  explicit Page(const FolderResults &results)
      : results(results), summary(results.summary), source(results) {}

  std::string write() && {
    writeTotals();
    writeFindings();
    writeOmissions();
    writeWaypoints();
    writeDiff();
    writePoints();
    writeDrivers();
    writeCoverage();
    return std::move(html);
  }

private:
  /// What comes from the user's program has to pass through escapeHtml.
  template <class... Args>
  void add(fmt::format_string<Args...> format, Args &&...args) {
    html += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  void addTotal(const std::string &figure, std::string_view meaning) {
    add(R"(<div><b>{}</b><span class="dim">{}</span></div>)", figure, meaning);
  }

  void writeTotals() {
    const LineCounts &lines = summary.lines;
    const std::string name =
        escapeHtml((results.sourceRoot / "").parent_path().filename().string());
    add("<title>invivo: {0}</title><h1>Fuzzing {0}</h1>", name);
    add(R"(<nav><a href="#findings">Findings</a><a href="#omitted">Not fuzzed</a><a href="#points">Points</a>)"
        R"(<a href="#time">Coverage</a><a href="#branches">Unreached branches</a>)"
        R"(<a href="#source">Source</a><span class="dim">invivo {}</span></nav>)",
        toolVersion);
    add(R"(<div class="totals">)");
    addTotal(std::to_string(summary.findings.size()),
             summary.findings.size() == 1 ? "finding" : "findings");
    addTotal(std::to_string(summary.executions),
             fmt::format("executions in {:.1f} s", summary.seconds));
    addTotal(
        fmt::format("{} of {}", lines.fuzzed, lines.total),
        fmt::format("library lines reached, or {}%", lines.percentReached()));
    addTotal(std::to_string(summary.notFuzzed.size()), "not fuzzed");
    addTotal(fmt::format("+{}", lines.fuzzed - lines.captured),
             "beyond the captured calls");
    add("</div>");
  }

  void listFindings(const std::vector<SavedFinding> &findings, bool isOpen) {
    for (const SavedFinding &finding : findings) {
      add(R"(<details{}><summary><b>{}</b> in <code>{}</code> at {}{} )"
          R"(<span class="dim">{}</span></summary>)",
          isOpen ? " open" : "", escapeHtml(finding.kind),
          escapeHtml(finding.function), source.link(finding.file, finding.line),
          finding.failingAllocation == 0 ? "" : " after a failed allocation",
          escapeHtml(!finding.isDoubtful() && finding.acceptance.empty()
                         ? fmt::format("{}, from {}{}", finding.id,
                                       finding.synthesizedCall.empty()
                                           ? ""
                                           : "a synthesized call of ",
                                       finding.point)
                         : finding.verdict.doubt + finding.acceptance));
      add(R"(<pre class="report">{}</pre></details>)",
          escapeHtml(reportText(finding)));
    }
  }

  void writeFindings() {
    constexpr std::size_t mostOpen = 2;
    add(R"(<h2 id="findings">Findings</h2>)");
    if (summary.findings.empty())
      add("<p>None.</p>");
    listFindings(summary.findings, summary.findings.size() <= mostOpen);
    if (!summary.accepted.empty())
      add("<h2>Accepted</h2>");
    listFindings(summary.accepted, false);
    if (!summary.doubtful.empty())
      add(R"(<h2>Doubtful</h2><p class="dim">These crashes may be no fault of the library.</p>)");
    for (const std::vector<SavedFinding> &group : summary.groupDoubts()) {
      add("<details><summary><b>{}</b> <code>{}</code></summary>", group.size(),
          escapeHtml(group.front().verdict.rule));
      listFindings(group, false);
      add("</details>");
    }
    if (!summary.passedOver.empty())
      add(R"(<p class="dim">{}.</p>)",
          escapeHtml(summary.describePassedOver()));
  }

  void writeOmissions() {
    add(R"(<h2 id="omitted">Not fuzzed</h2>)");
    for (const std::string &failure : summary.hostFailures)
      add("<p>Under the capture, {}.</p>", escapeHtml(failure));
    if (summary.notFuzzed.empty())
      add("<p>No data is known to have entered the library without being "
          "mutated.</p>");
    else
      add(R"(<table><tr><th>Function<th class="n">Unreached lines behind it<th>Reason<th>Remedy)");
    for (const auto &[function, reason, remedy, lines] : summary.notFuzzed)
      add(R"(<tr><td><code>{}</code><td class="n">{}<td>{}<td>{})",
          escapeHtml(function), lines, escapeHtml(reason), escapeHtml(remedy));
    if (!summary.notFuzzed.empty())
      add("</table>");
    if (summary.refusals.empty())
      return;
    add(R"(<table><tr><th class="n">Executions<th>Refused system call<th>Path<th>Point<th>Remedy)");
    for (const RefusedCall &refusal : summary.refusals)
      add(R"(<tr><td class="n">{}<td><code>{}</code><td><code>{}</code><td><code>{}</code><td>{})",
          refusal.executions, escapeHtml(refusal.name),
          escapeHtml(refusal.path), escapeHtml(refusal.point),
          escapeHtml(refusal.remedy()));
    add("</table>");
  }

  void writeWaypoints() {
    if (summary.waypoints.empty())
      return;
    add(R"(<h2 id="waypoints">Waypoints</h2><table><tr><th>Domain<th class="n">Best)"
        R"(<th class="n">Captured call<th>Unit<th>Line<th>Input)");
    for (const auto &[name, best] : summary.waypoints) {
      add(R"(<tr><td><code>{}</code><td class="n">{}<td class="n">{}<td>{})",
          escapeHtml(name), best.value, best.captured, escapeHtml(best.unit));
      if (best.input.empty())
        add(R"(<td colspan="2" class="dim">No input gave it a value)");
      else
        add("<td>{} in <code>{}</code><td><code>{}</code>",
            source.link(best.file, best.line), escapeHtml(best.function),
            escapeHtml(best.input));
    }
    add("</table>");
  }

  void writeDiff() {
    const auto &diff = summary.diff;
    if (!diff)
      return;
    add(R"(<h2 id="diff">Changed lines</h2><p>{} of {} reached.</p><ul>)",
        diff->changedLines - countLines(diff->unreached), diff->changedLines);
    for (const auto &[file, lines] : diff->unreached)
      for (const auto &[first, last] : runsOf(lines))
        add("<li>Never reached: {}{}", source.link(file, first),
            first == last ? "" : fmt::format("-{}", last));
    for (const std::string &file : diff->absentFiles)
      add("<li>No captured function is from <code>{}</code>", escapeHtml(file));
    add("</ul>");
  }

  void writePoints() {
    add(R"(<h2 id="points">Points</h2><table><tr><th>Function<th>Fuzzed<th class="n">)"
        R"(Executions<th class="n">Corpus<th class="n">New lines<th class="n">Findings)");
    for (const PointSummary &point : summary.points)
      add(R"(<tr><td><code>{}</code><td><code>{}</code><td class="n">{}<td class="n">{})"
          R"(<td class="n">{}<td class="n">{})",
          escapeHtml(point.function), escapeHtml(point.describeInputs()),
          point.executions, point.corpus, point.newLines,
          std::ranges::count_if(
              summary.findings,
              std::bind_front(&PointSummary::hasFound, &point)));
    add("</table>");
    if (!summary.leftOut.empty())
      add("<p>Left out, for lack of time: <code>{}</code></p>",
          escapeHtml(joined(summary.leftOut)));
    if (summary.notes.empty())
      return;
    add("<details><summary>{}</summary><ul>",
        counted(summary.notes.size(), "note"));
    for (const std::string &note : summary.notes)
      add("<li>{}", escapeHtml(note));
    add("</ul></details>");
  }

  void writeDrivers() {
    if (!summary.hasSynthesis)
      return;
    add(R"(<h2 id="drivers">Synthesized drivers</h2><details><summary>{}</summary><ul>)",
        summary.describeDrivers());
    for (const auto &[function, reason] : summary.droppedDrivers)
      add("<li>Dropped <code>{}</code>: {}", escapeHtml(function),
          escapeHtml(reason));
    add("</ul></details>");
  }

  void writeBranches() {
    add(R"(<h2 id="branches">Unreached branches</h2>)");
    std::vector<Branch> branches = results.stored.branches;
    // The list is from the last campaign that finished, and a later one may
    // have reached some.
    std::erase_if(branches, [&](const Branch &branch) {
      return hasLine(results.reached, branch.file, branch.target);
    });
    if (branches.empty())
      return add("<p>None is known.</p>");
    add(R"(<p class="dim">No input has taken these ways.</p><table><tr><th class="n">)"
        R"(Lines behind it<th>Function<th>Branch<th>Never goes to<th>What would open it)");
    for (const Branch &branch : branches)
      add(R"(<tr><td class="n">{}<td><code>{}</code><td>{}<td>line {}<td>{})",
          branch.guardedLines, escapeHtml(branch.function),
          source.link(branch.file, branch.line), branch.target,
          escapeHtml(branch.remedy));
    add("</table>");
  }

  void writeCoverage() {
    constexpr const char *unknown = "<p>The folder does not hold this. Another "
                                    "campaign on it will add it.</p>";
    add(R"(<h2 id="time">Library lines over time</h2>{})",
        results.stored.history.empty() ? unknown : plotCoverage(results));
    writeBranches();
    add(R"(<h2 id="source">Source</h2>)");
    if (results.stored.total.empty())
      return add(unknown);
    add(R"(<div class="heads dim"><span>File</span><span class="n c">Captured</span>)"
        R"(<span class="n g">+ Gained</span><span class="n u">! Unreached</span></div>{})",
        source.toHtml());
  }

  const FolderResults &results;
  const Summary &summary;
  SourceListing source;
  std::string html = head;
};

} // namespace

std::string escapeHtml(std::string_view text) {
  std::string html;
  llvm::raw_string_ostream stream(html);
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\t\n"), text.size());
    llvm::printHTMLEscaped(printable(text.substr(0, end)), stream);
    stream << text.substr(end, 1);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return html;
}

std::string htmlText(const FolderResults &results) {
  return Page(results).write();
}

} // namespace invivo
