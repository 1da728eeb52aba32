#include "tools/triage/judge/data.h"

#include "typesys/inputs/minimiser.h"

namespace invivo::worker {

std::vector<Datum> dataOf(const Session &session, std::string_view input) {
  std::vector<Datum> data;
  const synthesis::Sequence sequence =
      session.codec ? session.codec->decode(input) : synthesis::Sequence();
  for (std::size_t at = 0; at < sequence.calls.size(); ++at)
    for (std::size_t i = 0; i < sequence.calls[at].values.size(); ++i)
      if (const auto &argument =
              session.drivers.all[sequence.calls[at].driver].arguments[i];
          argument.hasContent())
        data.push_back(
            {std::string(contentOf(argument, sequence.calls[at].values[i])),
             argument.elementSize,
             [&session, changed = sequence, at, i](std::string bytes) mutable {
               changed.calls[at].values[i].bytes = std::move(bytes);
               return session.codec->encode(changed);
             }});
  const Layout &layout = session.plan.layout;
  for (std::size_t i = 0; i < layout.size(); ++i)
    if (Texts fields = fieldsOf(layout, input, session.captured);
        layout[i].hasContent())
      data.push_back({fields[i], layout[i].elementSize,
                      [fields, i](std::string bytes) mutable {
                        fields[i] = std::move(bytes);
                        return encodeInput(fields);
                      }});
  return data;
}

} // namespace invivo::worker
