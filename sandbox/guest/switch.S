// Switches between the runner and the guest: stack, thread pointer,
// floating-point state, and whether system calls are trapped.

        .macro  symbol name
        .globl  \name
        .hidden \name
\name:
        .endm

        // The fields of Continuation.
        .set    stepsLeft, invivoContinuation
        .set    allowance, invivoContinuation + 8
        .set    stepsLeftByCall, invivoContinuation + 16
        .set    hostReturn, invivoContinuation + 24
        .set    goesOn, invivoContinuation + 32
        .set    hasLeftCall, invivoContinuation + 33
        .set    result, invivoContinuation + 40

        .bss
        .balign 16
runnerStack:
        .zero   8
guestTarget:
        .zero   8
runnerModes:
        .zero   8
        symbol  invivoRunnerThreadPointer
        .zero   8
        symbol  invivoDispatchSelector
        .zero   1

        // After all other code: libgcc searches only the nearest table that
        // starts below an address, and the one at the end of this file would
        // hide the rest of ours.
        .section invivo_switch, "ax", @progbits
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
callGuest:
        call    *guestTarget(%rip)
        mov     %rax, result(%rip)
        cmpb    $0, goesOn(%rip)
        je      invivoLeaveAtReturn
        // As leaveCall, with every register that holds a result left alone.
        cmpb    $0, hasLeftCall(%rip)
        jne     1f
        movb    $1, hasLeftCall(%rip)
        mov     stepsLeft(%rip), %r11
        mov     %r11, stepsLeftByCall(%rip)
        mov     allowance(%rip), %r11
        mov     %r11, stepsLeft(%rip)
1:      jmp     *hostReturn(%rip)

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
        // A call keeps only the modes, and leaves the x87 stack empty.
        fnclex
        emms
        ldmxcsr runnerModes(%rip)
        fldcw   runnerModes + 4(%rip)
        cld
        .irp    register, r15,r14,r13,r12,rbp,rbx
        pop     %\register
        .endr
        ret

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

        // One CIE with a personality, and one FDE for the call of the guest.
        .data
        .balign 8
        symbol  invivoEscapeUnwindTable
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
2:      .long   4f - 3f
3:      .long   3b - cie
        .quad   callGuest
        .quad   invivoLeaveAtReturn - callGuest
        .byte   0
        .balign 8, 0
4:      .long   0

        .section .note.GNU-stack, "", @progbits
