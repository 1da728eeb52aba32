// The stored order of the image's records, all at version 1. These lists are
// frozen: a change is a new section version, read beside the old one.
#pragma once

#include "capture/image/project.h"
#include "capture/image/seeds.h"
#include "capture/image/surroundings.h"
#include "typesys/support/archive.h"

#include <cereal/types/set.hpp>

namespace invivo {

INVIVO_FIELDS(AddressRange, v.begin, v.end)
INVIVO_FIELDS(Registers, v.arguments, v.rax, v.r10, v.calleeSaved, v.rsp,
              v.fsBase, v.floatingPoint)
INVIVO_FIELDS(HeapBlock, v.address, v.size, v.allocatedBy, v.freedBy, v.state,
              v.origin)
INVIVO_FIELDS(SignalAction, v.handler, v.flags, v.restorer, v.mask)
INVIVO_FIELDS(SignalState, v.actions, v.blocked, v.alternateStack)
INVIVO_FIELDS(DefinedFunction, v.linkageName, v.file, v.line, v.isLocal,
              v.isSystemV, v.check)
INVIVO_FIELDS(SourceFile, v.path, v.functions, v.bitcode)
INVIVO_FIELDS(Binding, v.linkageName, v.kind, v.address, v.ownAddress, v.size,
              v.padding)
INVIVO_FIELDS(LoadedFile, v.source, v.module, v.slots, v.forwardingFlag,
              v.bindings)
INVIVO_FIELDS(ElfSymbol, v.name, v.offset, v.size, v.isFunction, v.isExported,
              v.isIndirect)
INVIVO_FIELDS(SymbolTable, v.symbols, v.unwindOffset)
INVIVO_FIELDS(LoadedModule, v.path, v.role, v.base, v.range, v.symbols)
INVIVO_FIELDS(SavedPage, v.address, v.content)
INVIVO_FIELDS(Mapping, v.range, v.protection, v.isShared, v.path, v.fileOffset,
              v.pages)
INVIVO_FIELDS(Descriptor, v.number, v.target, v.mode, v.flags, v.offset)
INVIVO_FIELDS(StackFrame, v.address, v.function, v.file, v.line, v.column,
              v.module, v.moduleOffset)
INVIVO_FIELDS(ProcessState, v.command, v.workingFolder, v.descriptors,
              v.signals, v.processId, v.threadId, v.userId, v.groupId,
              v.stackLimit, v.realNanoseconds, v.monotonicNanoseconds,
              v.errnoAddress)
INVIVO_FIELDS(Snapshot, v.registers, v.pointFile, v.pointFunction,
              v.runtimeInterface, v.callers, v.process, v.mappings,
              v.heapRegions, v.heapBlocks, v.heapCalls, v.modules, v.files,
              v.resolved)
INVIVO_FIELDS(FileStatus, v.device, v.inode, v.mode, v.links, v.user, v.group,
              v.specialDevice, v.size, v.blockSize, v.modifiedSeconds,
              v.modifiedNanoseconds)
INVIVO_FIELDS(SavedEntry, v.name, v.node)
INVIVO_FIELDS(SavedNode, v.status, v.linkTarget, v.content, v.skipped,
              v.isComplete, v.entries)
INVIVO_FIELDS(SavedDescriptor, v.number, v.node, v.original, v.flags, v.offset)
INVIVO_FIELDS(LineRow, v.address, v.file, v.line)
INVIVO_FIELDS(Surroundings, v.nodes, v.workingFolder, v.descriptors,
              v.fileModeMask, v.parentId, v.processGroup, v.session, v.threads,
              v.processors, v.processorNanoseconds, v.systemNames,
              v.resourceLimits, v.hostStatus, v.poisoned, v.lines, v.lineFiles)
INVIVO_FIELDS(SavedThread, v.id, v.wasInCall, v.registers, v.threadPointer,
              v.blockedSignals, v.floatingPoint, v.vectors)
INVIVO_FIELDS(SavedNotifier::Interest, v.descriptor, v.events, v.data)
INVIVO_FIELDS(SavedNotifier, v.descriptor, v.kind, v.value, v.isSemaphore,
              v.clock, v.delay, v.interval, v.interests)
INVIVO_FIELDS(SavedSocket::Option, v.level, v.name, v.value)
INVIVO_FIELDS(SavedSocket, v.descriptor, v.family, v.type, v.isListening,
              v.isConnected, v.hasEnded, v.local, v.remote, v.otherEnd,
              v.unread, v.unreadFrom, v.options)
INVIVO_FIELDS(SavedPeer, v.role, v.type, v.local, v.remote, v.ordinal,
              v.descriptor, v.madeAt)
INVIVO_FIELDS(Activity, v.hasAllThreads, v.startsThreads, v.threads,
              v.notifiers, v.sockets, v.peers, v.messages, v.forks)
INVIVO_FIELDS(CallContext, v.role, v.origin)
INVIVO_FIELDS(SeedArgument, v.name, v.hasContent, v.isExternal, v.bytes)
INVIVO_FIELDS(PointSeeds, v.point.linkageName, v.point.localFile, v.seeds)
INVIVO_FIELDS(Entrance, v.linkageName, v.file, v.reason, v.remedy, v.isCertain)
INVIVO_FIELDS(Project, v.checkouts, v.workingFolder, v.frameworks, v.excluded,
              v.entrances, v.deathTests, v.environment)
INVIVO_FIELDS(CpuRequirements, v.features, v.xsaveSize)
INVIVO_FIELDS(ImageInfo, v.toolVersion, v.command, v.cpu)

} // namespace invivo
