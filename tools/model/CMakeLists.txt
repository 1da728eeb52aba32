# Plain values: a plan, a crash, its verdict, a finding and a campaign's
# summary. Text is made from them last, and never read back.
invivo_folder(USES tools/model/options HEADERS sandbox/guest)
