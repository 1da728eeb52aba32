// Entered in place of a point, with its arguments, and with its ArmedSlot in
// r11. Saves them as a Registers, calls invivoOnPoint, and puts them back.

        .text
        .globl  invivoPointEntry
        .hidden invivoPointEntry
        .type   invivoPointEntry, @function
invivoPointEntry:
        .cfi_startproc
        sub     $648, %rsp
        .cfi_adjust_cfa_offset 648
        .set    at, 0
        .irp    register, rdi,rsi,rdx,rcx,r8,r9,rax,r10,rbx,rbp,r12,r13,r14,r15
        mov     %\register, at(%rsp)
        .set    at, at + 8
        .endr
        lea     648(%rsp), %rax
        mov     %rax, 112(%rsp)
        mov     %fs:0, %rax
        mov     %rax, 120(%rsp)
        fxsave64 128(%rsp)

        mov     %rsp, %rdi
        mov     %r11, %rsi
        call    invivoOnPoint
        mov     %rax, %r11

        fxrstor64 128(%rsp)
        .set    at, 0
        .irp    register, rdi,rsi,rdx,rcx,r8,r9,rax,r10
        mov     at(%rsp), %\register
        .set    at, at + 8
        .endr
        add     $648, %rsp
        .cfi_adjust_cfa_offset -648
        test    %r11, %r11
        jnz     1f
        ret
1:      jmp     *%r11
        .cfi_endproc
        .size   invivoPointEntry, . - invivoPointEntry

        .section .note.GNU-stack, "", @progbits
