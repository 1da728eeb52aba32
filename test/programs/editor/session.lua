-- Uses the server as a person would, with the manual's set-up loaded.
vim.deprecate = function(name) error(name .. ' is deprecated') end

local function await(what, condition)
  assert(vim.wait(120000, condition, 20), 'waited in vain for ' .. what)
end

local function lineWith(text)
  return vim.fn.search('\\V' .. text, 'nw') - 1
end

local function awaitLens(title)
  local found
  await('the lens ' .. title, function()
    vim.cmd('doautocmd CursorHold')
    vim.wait(100)
    local buffer = vim.api.nvim_get_current_buf()
    found = vim.lsp.codelens.get(vim.lsp.codelens.enable and { bufnr = buffer } or buffer)[1]
    found = found and (found.lens or found)
    return found and vim.startswith(found.command.title, title)
  end)
  return found
end

local function runLens(title)
  local lens = awaitLens(title)
  assert(lens.range.start.line == lineWith('int ledgerRun('), 'the lens is misplaced')
  vim.fn.cursor(lens.range.start.line + 1, 1)
  vim.lsp.codelens.run()
end

local function awaitDiagnosticOn(text)
  await('a diagnostic on ' .. text, function()
    local shown = vim.diagnostic.get(0)[1]
    return shown and shown.lnum == lineWith(text)
  end)
end

local function hoverOn(text)
  vim.fn.search('\\V' .. text, 'w')
  local answers = vim.lsp.buf_request_sync(
    0, 'textDocument/hover', vim.lsp.util.make_position_params(0, 'utf-16'), 60000)
  local result = select(2, next(answers)).result
  return result and result.contents.value or ''
end

local function rebuild(options)
  vim.cmd('silent write')
  vim.fn.system('invivo-cc -O2 -g ledger.c bank.c -o bank ' .. options)
  assert(vim.v.shell_error == 0)
end

local function work()
  local events, related = {}, {}
  for _, method in ipairs({ '$/progress', 'textDocument/publishDiagnostics' }) do
    local handler = vim.lsp.handlers[method]
    vim.lsp.handlers[method] = function(problem, result, ...)
      if result.value then
        events[result.value.kind] = result.token
      elseif result.diagnostics[1] then
        related = result.diagnostics[1].relatedInformation
      end
      return handler(problem, result, ...)
    end
  end
  vim.cmd('edit ledger.c')
  local faulty = 'ledger->auditor->audited += amount'

  runLens('Fuzz ledgerRun (1 captured call)')
  awaitDiagnosticOn(faulty)
  assert(vim.diagnostic.get(0)[1].message:find('heap-use-after-free in pay', 1, true))
  local places = {}
  for _, place in ipairs(related) do
    places[place.message] = place.location.range.start.line
  end
  assert(places['#0 pay'] == lineWith(faulty))
  assert(places['freed here: #1 closeAccount'] == lineWith('free(account);')
    or places['freed here: #0 closeAccount'] == lineWith('free(account);'), vim.inspect(places))
  await('progress', function() return events.begin and events.report end)
  runLens('Stop fuzzing')
  await('the end', function() return events['end'] end)

  assert(hoverOn('script + length'):find('script = "close 2;pay 0 1 75;"', 1, true))
  assert(hoverOn('ledgerRun('):find('len(script) == length', 1, true))
  assert(hoverOn('length) != 0') == '', "another function's argument")

  vim.fn.append(0, { '/* Two more */', '/* lines. */' })
  rebuild('')
  awaitDiagnosticOn(faulty)
  rebuild('-DFIXED')
  await('the fix', function() return #vim.diagnostic.get(0) == 0 end)

  events = {}
  runLens('Fuzz')
  await('progress', function() return events.begin end)
  vim.lsp.buf_notify(0, 'window/workDoneProgress/cancel', { token = events.begin })
  await('the cancel', function() return events['end'] end)
  rebuild('')
  awaitDiagnosticOn(faulty)
end

local isDone, problem = xpcall(work, debug.traceback)
io.stdout:write(isDone and 'done' or problem)
vim.cmd(isDone and 'qall!' or 'cquit')
