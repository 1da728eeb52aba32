// Switches between the runner and the guest: stack, thread pointer,
// floating-point state, and whether system calls are trapped.

        .macro  symbol name
        .globl  \name
        .hidden \name
\name:
        .endm

        .bss
        .balign 16
runnerStack:
        .zero   8
guestTarget:
        .zero   8
runnerFloatingPoint:
        .zero   512
        symbol  invivoRunnerThreadPointer
        .zero   8
        symbol  invivoDispatchSelector
        .zero   1

        .text
        symbol  invivoEnterGuest
        .cfi_startproc
        // Backtraces of the guest end here.
        .cfi_undefined rip
        .irp    register, rbx,rbp,r12,r13,r14,r15
        push    %\register
        .endr
        mov     %rsp, runnerStack(%rip)
        mov     %rsi, guestTarget(%rip)
        fxsave64 runnerFloatingPoint(%rip)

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
callGuest:
        call    *guestTarget(%rip)

        symbol  invivoLeaveGuest
        movb    $0, invivoDispatchSelector(%rip)
        mov     runnerStack(%rip), %rsp
        mov     invivoRunnerThreadPointer(%rip), %rax
        wrfsbase %rax
        fxrstor64 runnerFloatingPoint(%rip)
        cld
        .irp    register, r15,r14,r13,r12,rbp,rbx
        pop     %\register
        .endr
        ret
        .cfi_endproc

        symbol  invivoTraceTrap
        .cfi_startproc
        int3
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
        .byte   0x07, 16                // There is no return address.
        .balign 8, 0
2:      .long   4f - 3f
3:      .long   3b - cie
        .quad   callGuest
        .quad   invivoLeaveGuest - callGuest
        .byte   0
        .balign 8, 0
4:      .long   0

        .section .note.GNU-stack, "", @progbits
