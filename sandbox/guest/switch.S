// Switches between the worker's own code, the runner, and the guest.
//
// The two share one thread, but each has its own stack, thread pointer and
// floating-point state. Entering is like setjmp: the runner saves its stack
// pointer, loads the captured registers and calls the point. Leaving is like
// longjmp: it loads that stack pointer again, from any depth or from a signal
// handler. The guest's frames need no clean-up, as the next restore undoes them.
//
// Both directions also write invivoDispatchSelector, the byte by which Syscall
// User Dispatch knows whether to turn a system call into SIGSYS.
//
// Our call of the point overwrites the host's return address, so that we see
// the return. An execution that goes on then jumps to the host's address, and
// the unwind table at the end of this file does the same for an exception.

        .macro  symbol name
        .globl  \name
        .hidden \name
\name:
        .endm

        // The fields of Continuation, in execution.h.
        .set    stepsLeft, invivoContinuation
        .set    allowance, invivoContinuation + 8
        .set    stepsLeftByCall, invivoContinuation + 16
        .set    hostReturn, invivoContinuation + 24
        .set    goesOn, invivoContinuation + 32
        .set    hasLeftCall, invivoContinuation + 33
        .set    result, invivoContinuation + 40
        .set    earlierResults, invivoContinuation + 48

        .bss
        .balign 16
runnerStack:
        .zero   8
guestTarget:
        .zero   8
runnerModes:
        .zero   8
        symbol  invivoResumeAddress
        .zero   8
        symbol  invivoRunnerThreadPointer
        .zero   8
        symbol  invivoDispatchSelector
        .zero   1

        .text
        symbol  invivoEnterGuest
        .cfi_startproc
        .cfi_undefined rip
        .irp    register, rbx,rbp,r12,r13,r14,r15
        push    %\register
        .endr
        mov     %rsp, runnerStack(%rip)
        mov     %rsi, guestTarget(%rip)
        stmxcsr runnerModes(%rip)
        fnstcw  runnerModes + 4(%rip)

        // %rdi points to the captured Registers.
        mov     %rdi, %r11
        fxrstor64 128(%r11)
        mov     120(%r11), %rax
        wrfsbase %rax
        .set    at, 0
        .irp    register, rdi,rsi,rdx,rcx,r8,r9,rax,r10,rbx,rbp,r12,r13,r14,r15
        mov     at(%r11), %\register
        .set    at, at + 8
        .endr
        // The call puts our return address where the host's was.
        mov     112(%r11), %rsp
        add     $8, %rsp
        movb    $1, invivoDispatchSelector(%rip)
        .cfi_endproc

        // No unwind table of ours covers this, so our backtraces end here.
        symbol  invivoCallGuest
        call    *guestTarget(%rip)
        add     earlierResults(%rip), %rax
        mov     %rax, result(%rip)
        cmpb    $0, goesOn(%rip)
        je      invivoLeaveAtReturn
        // Does what leaveCall does, without touching a register that may hold
        // the result: switches to the steps that are allowed after the call.
        cmpb    $0, hasLeftCall(%rip)
        jne     1f
        movb    $1, hasLeftCall(%rip)
        mov     stepsLeft(%rip), %r11
        mov     %r11, stepsLeftByCall(%rip)
        mov     allowance(%rip), %r11
        mov     %r11, stepsLeft(%rip)
1:      jmp     *hostReturn(%rip)

        // Saves the registers that may hold pointers, for the search for leaks.
        symbol  invivoLeaveAtReturn
        .set    at, 0
        .irp    register, rax,rdx,rbx,rbp,r12,r13,r14,r15,rsp
        mov     %\register, invivoEndRegisters + at(%rip)
        .set    at, at + 8
        .endr
        symbol  invivoLeaveGuest
        movb    $0, invivoDispatchSelector(%rip)
        mov     runnerStack(%rip), %rsp
        mov     invivoRunnerThreadPointer(%rip), %rax
        wrfsbase %rax
        // The ABI only needs the control modes back, and an empty x87 stack.
        fnclex
        emms
        ldmxcsr runnerModes(%rip)
        fldcw   runnerModes + 4(%rip)
        cld
        .irp    register, r15,r14,r13,r12,rbp,rbx
        pop     %\register
        .endr
        ret

        // Called from below the red zone, which the call must not touch.
        symbol  invivoResume
        lea     136(%rsp), %rsp
        jmp     *invivoResumeAddress(%rip)

        symbol  invivoJumpTo
        mov     %esi, %eax
        .set    at, 0
        .irp    register, rbx,rbp,r12,r13,r14,r15
        mov     at(%rdi), %\register
        .set    at, at + 8
        .endr
        mov     56(%rdi), %rdx
        mov     48(%rdi), %rsp
        jmp     *%rdx

        symbol  invivoTraceTrap
        .cfi_startproc
        // Not int3, which a debugger would take for its own.
        ud2
        symbol  invivoAfterTraceTrap
        ret
        .cfi_endproc

        // Unwinders know a signal frame by exactly these instructions, provided
        // that the byte before them belongs to no function.
        nop
        symbol  invivoSignalReturn
        movq    $15, %rax
        syscall
        ud2
        symbol  invivoAfterSignalReturn

        // An .eh_frame for the guest's unwinder. Its one FDE says that the frame
        // of invivoCallGuest returns to the host. Its personality routine, in
        // control.cpp, notes that an exception has left the point.
        .section .rodata
        .balign 8
cie:    .long   2f - 1f
1:      .long   0
        .byte   1
        .asciz  "zP"
        .byte   1, 0x78, 16             // Alignments 1 and -8; return column.
        .byte   9, 0                    // Augmentation size; an absolute pointer.
        .quad   invivoEscapePersonality
        .byte   0x0c, 7, 0              // The CFA is rsp.
        .byte   0x10, 16, 9, 0x03       // The return address is kept at:
        .quad   hostReturn
        .balign 8, 0
2:
fde:    .long   4f - 3f
3:      .long   3b - cie
        .quad   invivoCallGuest
        .quad   invivoLeaveAtReturn - invivoCallGuest
        .byte   0
        .balign 8, 0
4:      .long   0

        // Its .eh_frame_hdr, as IndexHeader in unwinding.cpp.
        symbol  invivoEscapeUnwindIndex
        .byte   1, 0x1b, 0x03, 0x3b
        .long   cie - .
        .long   1
        .long   invivoCallGuest - invivoEscapeUnwindIndex
        .long   fde - invivoEscapeUnwindIndex

        .section .note.GNU-stack, "", @progbits
